# Every setting of the pipeline. docs/pipeline.md says which stages each one reruns.
# The layout is the one that `dvc exp run -S` writes, so that an experiment's diff is small.

profile: full   # sample, quick, paper or full: see `profiles`
run:
- aligned
seed: 0
# A directory to read instead of downloading, laid out like the keys of `download`
mirror:
# Your own couplets, instead of the profile's: see docs/corpus.md
corpus:
corpus_layout: auto # or the layout of that file, if it is detected wrongly: see docs/corpus.md
# The model directory that `finetuned` is initialized from; empty is the bundled model
init_from:

download: # each file's path in a mirror, its URL and its hash
  couplet/train/in.txt:
    url: https://raw.githubusercontent.com/chiang9/NLP-Chinese_couplet_generation/c569433bb87db7f765f688ca8c69589aa9d26558/couplet/train/in.txt
    git_blob: 70950348b6723a78cfad7804efdad1cb9ac0309d
  couplet/train/out.txt:
    url: https://raw.githubusercontent.com/chiang9/NLP-Chinese_couplet_generation/c569433bb87db7f765f688ca8c69589aa9d26558/couplet/train/out.txt
    git_blob: e5e3fd5fb8e61a45175d7c7b8851036728c3e3dc
  couplet/test/in.txt:
    url: https://raw.githubusercontent.com/chiang9/NLP-Chinese_couplet_generation/c569433bb87db7f765f688ca8c69589aa9d26558/couplet/test/in.txt
    git_blob: fd2ddd4e139bce223a115724d539047393deddb6
  couplet/test/out.txt:
    url: https://raw.githubusercontent.com/chiang9/NLP-Chinese_couplet_generation/c569433bb87db7f765f688ca8c69589aa9d26558/couplet/test/out.txt
    git_blob: ab94c9d0614c3943d0d9d4be867200e805990cd3
  couplet/badwords.txt:
    url: https://raw.githubusercontent.com/v-zich/couplet-clean-dataset/68506b371c23cf14ef3f04521ed244fe8e11a280/badwords.txt
    git_blob: 4139ba04fe9249684ade0eaeba48d674872529b6
  paper/predictions/anchi_decoder.txt:
    url: https://raw.githubusercontent.com/chiang9/NLP-Chinese_couplet_generation/c569433bb87db7f765f688ca8c69589aa9d26558/result/anchi_de_Adam_128_0001_10_60_6_51k_predict.txt
    git_blob: 888c20f8512c6d619cbbdb1a456b87f5db3a85a9
  paper/predictions/anchi_transformer.txt:
    url: https://raw.githubusercontent.com/chiang9/NLP-Chinese_couplet_generation/c569433bb87db7f765f688ca8c69589aa9d26558/result/anchi_tra_Adam_128_00005_60_6_6_51k_predict.txt
    git_blob: 939a16c4fcd952913be75a7b9f57baea862c32e2
  paper/predictions/fusion_decoder.txt:
    url: https://raw.githubusercontent.com/chiang9/NLP-Chinese_couplet_generation/c569433bb87db7f765f688ca8c69589aa9d26558/result/fu_anchi_de_Adam_128_0001_60_6_30_10_51k_predict.txt
    git_blob: ae962dcc37c774d78b43aa05abaee95b65a506aa
  paper/predictions/fusion_transformer.txt:
    url: https://raw.githubusercontent.com/chiang9/NLP-Chinese_couplet_generation/c569433bb87db7f765f688ca8c69589aa9d26558/result/fu_anchi_tra_Adam_128_2e-5_60_30_10_6_6_51k_predict.txt
    git_blob: 0f4749050a1370d244fe46bba45e8d7b48449de4
  fonts/FandolFang-Regular.otf:
    url: https://mirrors.ctan.org/fonts/fandol/FandolFang-Regular.otf
    sha256: d838ad32ce2244d8144f408c37fe71065aba6fbbc80759a4d2aa2033948d5bc9

filter:
  words: true # drop the pairs that contain a listed word
  held_out: 0.1 # of the sample or your own corpus: the fraction for validation, and the same for testing

ids:
  pos_hmm: false # let jieba guess unknown words: 12 times slower, and a sixth of the tags change

encoder:
  name: google-bert/bert-base-chinese # a hub name, or a directory such as AnchiBERT's
  revision: 8f23c25b06e129b6c986331a13d8d025a92cf0ea # of a hub name; empty is its latest

variants:
  anchi_decoder:
    family: paper # its entry under `decode`, and under each profile's `train`
    min_count: 2 # characters with fewer occurrences in training become <unk>
    network: # at scale 1
      # Any of bert, glyph, pinyin, pos, table (a learned embedding) and bert_table (from BERT's)
      features:
      - bert
      aligned: false # false cross-attends to the source; true adds its state at each position
      width: 768 # the hidden size: a multiple of 64, the head dimension
      feed_forward: 2048
      encoder_layers: 0
      decoder_layers: 6
      activation: relu # or squared_relu
  anchi_transformer:
    family: paper
    min_count: 2
    network:
      features:
      - bert
      aligned: false
      width: 768
      feed_forward: 3072
      encoder_layers: 6
      decoder_layers: 6
      activation: relu
  fusion_decoder:
    family: paper
    min_count: 2
    network:
      features:
      - bert
      - glyph
      - pinyin
      - pos
      aligned: false
      width: 768
      feed_forward: 2048
      encoder_layers: 0
      decoder_layers: 6
      activation: relu
  fusion_transformer:
    family: paper
    min_count: 2
    network:
      features:
      - bert
      - glyph
      - pinyin
      - pos
      aligned: false
      width: 768
      feed_forward: 3072
      encoder_layers: 6
      decoder_layers: 6
      activation: relu
  aligned:
    family: aligned
    min_count: 2
    max_characters: 5355 # keep the most frequent; in the public corpus, those with five occurrences
    reversed_share: 0.3 # the fraction of pairs whose target is the upper line
    # The probability that a training row gets each condition (docs/architecture.md). Two values
    # are for a visible and for a hidden source; that of `occasion` is among the labelled rows.
    conditions:
      hidden_source: 0.3
      forced:
      - 0.35
      - 0.4
      keywords:
      - 0.2
      - 0.6
      occasion:
      - 0.8
      - 0.9
      scattered: 0.3 # of the forced rows: independent positions instead of spans
      revealed: 0.5 # of the hidden rows: show the source opposite the forced characters
      single_character_weight: 0.15 # as a keyword, against 1 for a word
    network:
      # Optional inputs; `transcouplet compose` needs all four
      conditions:
      - forced
      - keywords
      - occasion
      - hidden_source
      features:
      - bert_table
      aligned: true
      width: 384
      feed_forward: 1280
      encoder_layers: 3
      decoder_layers: 4
      activation: squared_relu
      pointer: true # learn offsets to the logits of the characters already in the couplet
      clause_places: true # also embed the position from both ends of each clause
      neighbours: true # mix each source character's two neighbours into it, before the encoder
  finetuned: # with no network of its own, it is initialized from `init_from`
    family: finetuned
    min_count: 1
    reversed_share: 0.4

recipes:
  paper: # the authors'
    optimizer: adam # or muon, which updates the layers' matrices and leaves the other parameters to Adam
    learning_rate: 1e-4 # Adam's
    batch: 128 # at most, over all processes; a batch's lines have one length
    batch_unit: pairs # or characters
  fast:
    optimizer: muon
    learning_rate: 0.006
    muon_rate: 0.02
    weight_decay: 0.05 # of Muon's matrices; under adam, of everything
    table_decay: 0 # under muon, the weight decay of the embeddings
    warmup: 0.02 # the fraction of the steps over which the learning rates rise
    decay: 0.6 # the fraction of the steps over which they fall to zero
    average: 0 # keep a moving average of the weights, over about this fraction of the steps
    batch: 3072
    batch_unit: characters
  bulk: # `fast`, with the batches that a large corpus allows
    optimizer: muon
    learning_rate: 0.012
    muon_rate: 0.015
    weight_decay: 0.05
    warmup: 0.02
    decay: 0.6
    batch: 6144
    batch_unit: characters
  long: # `bulk`, for several epochs over the whole corpus
    optimizer: muon
    learning_rate: 0.01
    muon_rate: 0.012
    weight_decay: 0.1
    warmup: 0.03
    decay: 0.5
    batch: 6144
    batch_unit: characters
  continued: # to add the conditions to a pretrained model
    optimizer: muon
    learning_rate: 0.002
    muon_rate: 0.003
    muon_iterations: 3
    weight_decay: 0.1
    warmup: 0.024
    decay: 0.7
    batch: 4096
    batch_unit: characters
  primed: # for the paper's four, in one or two epochs
    optimizer: muon
    learning_rate: 0.003
    muon_rate: 0.02
    muon_momentum: 0.85
    muon_iterations: 3 # or 5, which is more exact, and at the paper's width as costly as the step
    weight_decay: 0.05
    warmup: 0.03
    decay: 0.7
    primed: true # initialize from BERT's embedding, with diagonal cross-attention
    batch: 4096
    batch_unit: characters
  gentle: # for fine-tuning
    optimizer: adam
    learning_rate: 2e-4
    warmup: 0.05
    decay: 0.5
    batch: 1024
    batch_unit: characters

# data.source       sample, or public for the downloaded corpus
# data.rows         read only this many rows of the training file
# data.train_pairs  keep only this many training pairs
# data.valid_share  of the public corpus, the fraction held out by hash for validation
# train.FAMILY.scale        multiplies the network's widths and depths; 1 if not given
# train.FAMILY.steps        the length of the run, unless it stops early
# train.FAMILY.blanks       token dropout: the probability of replacing an input character with <unk> (0)
# train.FAMILY.teacher      another entry of `train`, for a network to train first and distill (null)
# train.FAMILY.imitation    the teacher's weight in the training target; the corpus has the rest (0.9)
# train.FAMILY.pretraining  another entry of `train`, run first without conditions, for the initial weights (null)
# train.FAMILY.interpolation  after training, move the shared weights this far back to the pretrained ones (0)
# train.FAMILY.occasion_repeats  how many times an epoch holds each pair with an occasion label (1)
# train.FAMILY.validations  how many times it is validated (20); the best weights are kept
# train.FAMILY.patience     stop after this many validations without improvement (4)
# train.FAMILY.compile      use torch.compile, which needs a C++ compiler (false)
profiles:
  sample:
    data: {source: sample}
    train:
      paper:
        scale: 0.16
        recipe: fast
        steps: 32
        dropout: 0.1
        validations: 8
      aligned:
        scale: 0.33
        recipe: fast
        steps: 40
        dropout: 0.1
        validations: 8
      finetuned:
        recipe: gentle
        steps: 200
        dropout: 0.1
        validations: 8
  quick:
    data: {source: public, rows: 24000, train_pairs: 20000, valid_share: 0.04}
    train:
      paper:
        scale: 0.25
        recipe: primed
        steps: 150
        dropout: 0.1
        validations: 5
      aligned:
        scale: 0.5
        recipe: fast
        steps: 1200
        dropout: 0.1
      finetuned:
        recipe: gentle
        steps: 1000
        dropout: 0.1
  paper:
    data: {source: public, rows: 51000, valid_share: 0.02}
    train:
      paper:
        recipe: primed
        steps: 215
        validations: 5
      aligned:
        scale: 0.5
        recipe: fast
        steps: 1500
        dropout: 0.15
        blanks: 0.05
      finetuned:
        recipe: gentle
        steps: 2000
        dropout: 0.1
  full:
    data: {source: public, valid_share: 0.005}
    train:
      paper:
        recipe: paper
        steps: 60000
        dropout: 0.1
      aligned:
        recipe: continued
        pretraining: pretraining
        steps: 750
        dropout: 0
        blanks: 0.02
        occasion_repeats: 4
        interpolation: 0.35
        validations: 3
        compile: true
      pretraining:
        recipe: long
        steps: 4000
        dropout: 0
        blanks: 0.04
        validations: 10
        compile: true
      finetuned:
        recipe: gentle
        steps: 5000
        dropout: 0.1

decode: # by family
  paper: # as the authors decoded
    beam: 2
    # Any of length, repeats, reuse, ending and words
    rules: []
    beats: 0 # the penalty, in nats, of each beat that is not opposed
    backward: 0 # the weight of log p(source | target), for a model trained in both directions
    stock: 0 # the weight of a penalty on the training corpus's most frequent bigrams
    consensus: 0 # the weight of agreement with the other beams (minimum Bayes risk)
    guidance: 0 # the weight of classifier-free guidance, on a request with conditions
    int8: false # export the graphs with 8-bit integer weights
    margin: # prune the hypotheses that are this many nats below the best; empty keeps all
    rerank: # how many of the best hypotheses `backward` scores; empty is all
  aligned: # a model's directory stores these, and `transcouplet write` uses them
    beam: 16
    rules:
    - length
    - repeats
    - reuse
    - ending
    - words
    beats: 0.5
    backward: 1.2
    stock: 0.3
    consensus: 0
    guidance: 1.5
    int8: true
    margin: 1.5
    rerank: 8
  finetuned:
    beam: 16
    rules:
    - length
    - repeats
    - reuse
    - ending
    - words
    beats: 0.5
    backward: 1.2
    stock: 0.3
    consensus: 0
    guidance: 1.5
    int8: true
    margin: 1.5
    rerank: 8

evaluate:
  # Only valid, while choosing between models
  splits:
  - valid
  - test
  resamples: 1000 # of the bootstrap
