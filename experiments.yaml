# Studies for `python -m scripts.sweep`: see docs/experiments.md. A row's steps are chosen so that
# it trains for as long as the others of its study.

bases: # shared overrides. Each sets every param that its studies vary
  small: &small # 20,000 pairs, many epochs
    run: [aligned]
    profile: quick
    variants.aligned.min_count: 2
    variants.aligned.max_characters: null
    variants.aligned.reversed_share: 0.4
    variants.aligned.network.features: [table]
    variants.aligned.network.width: 128
    variants.aligned.network.feed_forward: 384
    variants.aligned.network.encoder_layers: 1
    variants.aligned.network.decoder_layers: 2
    variants.aligned.network.pointer: true
    variants.aligned.network.clause_places: false
    variants.aligned.network.neighbours: false
    variants.aligned.network.conditions: []
    profiles.quick.train.aligned.scale: 1
    profiles.quick.train.aligned.recipe: fast
    profiles.quick.train.aligned.steps: 600
    profiles.quick.train.aligned.dropout: 0.1
    decode.aligned.beam: 8
    decode.aligned.beats: 2.0
    decode.aligned.backward: 0.5
    decode.aligned.stock: 0
  large: &large # the whole corpus, a third of an epoch
    run: [aligned]
    profile: full
    variants.aligned.min_count: 2
    variants.aligned.max_characters: null
    variants.aligned.reversed_share: 0.4
    variants.aligned.network.features: [table]
    variants.aligned.network.width: 192
    variants.aligned.network.feed_forward: 512
    variants.aligned.network.encoder_layers: 1
    variants.aligned.network.decoder_layers: 2
    variants.aligned.network.pointer: true
    variants.aligned.network.clause_places: false
    variants.aligned.network.neighbours: false
    variants.aligned.network.conditions: []
    profiles.full.train.aligned.recipe: fast
    profiles.full.train.aligned.steps: 640
    profiles.full.train.aligned.dropout: 0
    profiles.full.train.aligned.blanks: 0
    profiles.full.train.aligned.teacher: null
    profiles.full.train.aligned.pretraining: null
    profiles.full.train.aligned.validations: 20
    profiles.full.train.aligned.compile: false
    decode.aligned.beam: 8
    decode.aligned.beats: 2.0
    decode.aligned.backward: 0.5
    decode.aligned.stock: 0
  chosen: &chosen # the best options of the other studies
    variants.aligned.min_count: 5
    variants.aligned.reversed_share: 0.3
    variants.aligned.network.clause_places: true
    variants.aligned.network.neighbours: true
    profiles.full.train.aligned.recipe: bulk
    profiles.full.train.aligned.validations: 10
    recipes.bulk.learning_rate: 0.012
  medium: &medium # a tenth of the corpus, ten epochs
    <<: *small
    profiles.quick.data.rows: 80000
    profiles.quick.data.train_pairs: 68000
    profiles.quick.train.aligned.steps: 2100
    profiles.quick.train.aligned.validations: 5
    profiles.quick.train.aligned.dropout: 0
  bundled: &bundled # the bundled model unchanged: one step at a negligible learning rate
    run: [finetuned]
    profile: full
    variants.finetuned.min_count: 2
    profiles.full.train.finetuned.steps: 1
    recipes.gentle.learning_rate: 1e-12
    decode.finetuned.beam: 8
    decode.finetuned.beats: 0.5
    decode.finetuned.backward: 1.2
    decode.finetuned.stock: 0.3
    decode.finetuned.consensus: 0

studies:
  features-small:
    title: Features, on 20,000 pairs
    metrics: [perplexity, rare_perplexity]
    set: *small
    rows:
      all four:
        set:
          variants.aligned.network.features: [bert_table, glyph, pinyin, pos]
          profiles.quick.train.aligned.steps: 510
      no BERT:
        set:
          variants.aligned.network.features: [table, glyph, pinyin, pos]
          profiles.quick.train.aligned.steps: 510
      no glyph:
        set:
          variants.aligned.network.features: [bert_table, pinyin, pos]
          profiles.quick.train.aligned.steps: 570
      no pinyin:
        set:
          variants.aligned.network.features: [bert_table, glyph, pos]
          profiles.quick.train.aligned.steps: 510
      no POS:
        set:
          variants.aligned.network.features: [bert_table, glyph, pinyin]
          profiles.quick.train.aligned.steps: 510
      BERT alone:
        set:
          variants.aligned.network.features: [bert_table]
      none: {seeds: 3}
      none, and no pointer:
        set:
          variants.aligned.network.pointer: false
          profiles.quick.train.aligned.steps: 630

  features-large:
    title: Features, on the whole corpus
    set: *large
    rows:
      all four:
        set:
          variants.aligned.network.features: [bert_table, glyph, pinyin, pos]
          profiles.full.train.aligned.steps: 570
      no BERT:
        set:
          variants.aligned.network.features: [table, glyph, pinyin, pos]
          profiles.full.train.aligned.steps: 570
      no glyph:
        set:
          variants.aligned.network.features: [bert_table, pinyin, pos]
          profiles.full.train.aligned.steps: 610
      no pinyin:
        set:
          variants.aligned.network.features: [bert_table, glyph, pos]
          profiles.full.train.aligned.steps: 570
      no POS:
        set:
          variants.aligned.network.features: [bert_table, glyph, pinyin]
          profiles.full.train.aligned.steps: 570
      BERT alone:
        set:
          variants.aligned.network.features: [bert_table]
      none: {seeds: 3}
      none, and no pointer:
        set:
          variants.aligned.network.pointer: false
          profiles.full.train.aligned.steps: 670

  shape:
    title: Width against depth
    metrics: [perplexity, rare_perplexity]
    set: *large
    rows:
      192 wide, 1 + 2 layers: {seeds: 3}
      192 wide, 2 + 1:
        set:
          variants.aligned.network.encoder_layers: 2
          variants.aligned.network.decoder_layers: 1
      128 wide, 1 + 2:
        set:
          variants.aligned.network.width: 128
          variants.aligned.network.feed_forward: 384
          variants.aligned.network.encoder_layers: 1
          variants.aligned.network.decoder_layers: 2
          profiles.full.train.aligned.steps: 950
      128 wide, 2 + 4:
        set:
          variants.aligned.network.width: 128
          variants.aligned.network.feed_forward: 384
          variants.aligned.network.encoder_layers: 2
          variants.aligned.network.decoder_layers: 4
          profiles.full.train.aligned.steps: 550
      256 wide, 1 + 1:
        set:
          variants.aligned.network.width: 256
          variants.aligned.network.feed_forward: 768
          variants.aligned.network.encoder_layers: 1
          variants.aligned.network.decoder_layers: 1
          profiles.full.train.aligned.steps: 440

  recipe:
    title: The recipe
    set: *large
    rows:
      the base: {seeds: 3}
      Adam alone:
        set:
          recipes.fast.optimizer: adam
          recipes.fast.learning_rate: 0.003
          profiles.full.train.aligned.steps: 700
      embeddings at 0.015:
        set:
          recipes.fast.learning_rate: 0.015
      Muon at 0.01:
        set:
          recipes.fast.muon_rate: 0.01
      decay over all steps:
        set:
          recipes.fast.decay: 1
      averaging:
        set:
          recipes.fast.average: 0.05
          profiles.full.train.aligned.steps: 630
      averaging, no decay:
        set:
          recipes.fast.average: 0.05
          recipes.fast.decay: 0
          profiles.full.train.aligned.steps: 630
      batches of 1,536:
        set:
          recipes.fast.batch: 1536
          profiles.full.train.aligned.steps: 1080
      batches of 6,144:
        set:
          recipes.fast.batch: 6144
          profiles.full.train.aligned.steps: 335
      20% reversed:
        set:
          variants.aligned.reversed_share: 0.2
      none reversed:
        set:
          variants.aligned.reversed_share: 0
      characters seen 20 times:
        set:
          variants.aligned.min_count: 20
          profiles.full.train.aligned.steps: 690

  structure:
    title: More of the form built in, over ten epochs
    set: *medium
    rows:
      the base: {}
      clause positions:
        set:
          variants.aligned.network.clause_places: true
      neighbour mixing:
        set:
          variants.aligned.network.neighbours: true
          profiles.quick.train.aligned.steps: 2050

  passes:
    title: Over ten epochs, with clause positions and neighbour mixing
    set:
      <<: *medium
      variants.aligned.network.clause_places: true
      variants.aligned.network.neighbours: true
      profiles.quick.train.aligned.steps: 2050
    rows:
      the base: {}
      dropout 0.1:
        set:
          profiles.quick.train.aligned.dropout: 0.1
          profiles.quick.train.aligned.steps: 1850
      weight decay 0.2:
        set:
          recipes.fast.weight_decay: 0.2
      192 wide:
        set:
          variants.aligned.network.width: 192
          variants.aligned.network.feed_forward: 512
          profiles.quick.train.aligned.steps: 1380

  overfitting:
    title: Regularization, over 25 epochs of 20,000 pairs
    set:
      <<: *small
      variants.aligned.reversed_share: 0.3
      variants.aligned.network.features: [bert_table]
      variants.aligned.network.clause_places: true
      variants.aligned.network.neighbours: true
      profiles.quick.train.aligned.steps: 1500
      profiles.quick.train.aligned.validations: 10
      profiles.quick.train.aligned.patience: 10
      decode.aligned.beats: 0.5
      decode.aligned.backward: 0.8
    rows:
      dropout 0.1: {}
      and weight decay 0.4:
        set:
          recipes.fast.weight_decay: 0.4
      and embedding decay 0.3:
        set:
          recipes.fast.table_decay: 0.3
      and token dropout 0.15:
        set:
          profiles.quick.train.aligned.blanks: 0.15
      dropout 0.25:
        set:
          profiles.quick.train.aligned.dropout: 0.25

  decoding:
    title: Decoding
    set: *bundled
    rows:
      the base: {}
      stock 0:
        set:
          decode.finetuned.stock: 0
      stock 0.7:
        set:
          decode.finetuned.stock: 0.7
      backward 0:
        set:
          decode.finetuned.backward: 0
      backward 0.5:
        set:
          decode.finetuned.backward: 0.5
      beats 2:
        set:
          decode.finetuned.beats: 2
      consensus 1:
        set:
          decode.finetuned.consensus: 1
      beam 16:
        set:
          decode.finetuned.beam: 16

  time:
    title: Quality against training time
    plot: true
    set:
      <<: *large
      variants.aligned.network.features: [bert_table]
    rows:
      192 wide, plain: {}
      192 wide:
        set:
          <<: *chosen
          recipes.bulk.batch: 3072
      256 wide:
        set:
          <<: *chosen
          variants.aligned.network.width: 256
          variants.aligned.network.feed_forward: 768
          variants.aligned.network.encoder_layers: 2
          profiles.full.train.aligned.steps: 1200
          recipes.bulk.batch: 4096
      320 wide:
        set:
          <<: *chosen
          variants.aligned.network.width: 320
          variants.aligned.network.feed_forward: 1024
          variants.aligned.network.encoder_layers: 2
          variants.aligned.network.decoder_layers: 3
          profiles.full.train.aligned.steps: 3000
          profiles.full.train.aligned.compile: true
          recipes.bulk.batch: 6144
