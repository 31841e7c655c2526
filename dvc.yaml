# A stage depends on its data, on the packages that compute its output, and on the versions of the
# libraries that do (data/inputs/versions/). Errors, messages, paths and atomic writes decide no
# output, and are left out. Single files are listed only to spare an expensive stage a rerun.
#
# A dependency may lie inside a directory output only if the directory's stage is always_changed.
# Otherwise an experiment that restores that stage from the run cache looks the dependency up in the
# committed lock's directory, which a fresh clone's cache lacks, and fails.
vars:
  - src: src/transcouplet
  - versions: data/inputs/versions

stages:
  inputs:
    desc: Validates the params, and records the external files' hashes and the libraries' versions.
    cmd: python -m stages.inputs
    always_changed: true
    params:
      - params.yaml:
    outs: [data/inputs]

  download:
    cmd: python -m stages.download
    params: [mirror, corpus, download]
    deps:
      - data/inputs/corpus.json
      - data/inputs/font.json
      - data/sample
      - stages/download.py
      - ${src}/assets/badwords.txt
      - ${src}/corpus
    outs: [data/raw]

  filter:
    cmd: python -m stages.filter
    params: [corpus_layout, filter, "profiles.${profile}.data"]
    deps:
      - data/raw
      - ${versions}/filter.json
      - stages/filter.py
      - ${src}/assets/tones.json
      - ${src}/corpus
      - ${src}/form
      - ${src}/pairs.py
      - ${src}/symbols.py
    outs:
      - data/corpus/train.tsv
      - data/corpus/valid.tsv
      - data/corpus/test.tsv
      - data/corpus/unfiltered.tsv
      - data/corpus/dropped.tsv
      - data/corpus/summary.json

  ids:
    cmd: python -m stages.ids
    params: [ids]
    deps:
      - data/corpus/train.tsv
      - data/corpus/valid.tsv
      - ${versions}/ids.json
      - stages/ids.py
      - ${src}/assets/occasions.json
      - ${src}/features
      - ${src}/form
      - ${src}/pairs.py
      - ${src}/symbols.py
    outs: [data/features/vocabulary.parquet, data/features/ids, data/features/conditions]

  glyphs:
    cmd: python -m stages.glyphs
    deps:
      - data/raw
      - data/features/vocabulary.parquet
      - ${versions}/glyphs.json
      - stages/glyphs.py
      - ${src}/features
      - ${src}/symbols.py
    outs: [data/features/glyphs.parquet]

  bert:
    cmd: python -m stages.bert
    deps:
      - data/inputs/bert.json
      - data/corpus/train.tsv
      - data/corpus/valid.tsv
      - ${versions}/bert.json
      - stages/bert.py
      - ${src}/features/bert.py
      - ${src}/features/encoder.py
      - ${src}/features/grouping.py
      - ${src}/features/parquet.py
      - ${src}/features/vocabulary.py
      - ${src}/hardware.py
      - ${src}/pairs.py
      - ${src}/symbols.py
    outs: [data/features/bert]

  bert_table:
    cmd: python -m stages.bert_table
    deps:
      - data/inputs/bert_table.json
      - data/features/vocabulary.parquet
      - ${versions}/bert.json
      - stages/bert_table.py
      - ${src}/features
      - ${src}/pairs.py
      - ${src}/symbols.py
    outs: [data/features/bert_table.parquet]

  plan:
    desc: Writes each variant's resolved params, and the hashes of the features that it uses.
    cmd: python -m stages.plan
    always_changed: true
    deps:
      - data/inputs
      - data/features/vocabulary.parquet
      - data/features/ids
      - data/features/conditions
      - data/features/glyphs.parquet
      - data/features/bert
      - data/features/bert_table.parquet
      - stages/plan.py
      - stages/params.py
    outs: [data/plans]

  teach:
    foreach: ${run}
    do:
      cmd: python -m stages.teach ${item}
      deps:
        - data/plans/${item}.teacher.json
        - ${versions}/train.json
        - stages/teach.py
        - stages/train.py
        - ${src}/assets/occasions.json
        - ${src}/features
        - ${src}/model
        - ${src}/training
        - ${src}/hardware.py
        - ${src}/pairs.py
        - ${src}/symbols.py
      outs: ["data/teachers/${item}"]

  train:
    foreach: ${run}
    do:
      cmd: python -m stages.train ${item}
      deps:
        - data/plans/${item}.train.json
        - data/teachers/${item}
        - ${versions}/train.json
        - stages/train.py
        - ${src}/assets/occasions.json
        - ${src}/features
        - ${src}/model
        - ${src}/training
        - ${src}/hardware.py
        - ${src}/pairs.py
        - ${src}/symbols.py
      outs:
        - data/models/${item}/model.json
        - data/models/${item}/weights.safetensors
        - data/models/${item}/training_lines.npy
        - data/reports/curves/${item}.json: {cache: false}

  overlay:
    cmd: python -m stages.overlay
    params: [run]
    deps: [data/reports/curves, stages/overlay.py]
    outs:
      - data/reports/losses.json: {cache: false}

  export:
    foreach: ${run}
    do:
      cmd: python -m stages.export ${item}
      deps:
        - data/models/${item}/model.json
        - data/models/${item}/weights.safetensors
        - data/plans/${item}.decode.json
        - ${versions}/export.json
        - stages/export.py
        - ${src}/features
        - ${src}/model
        - ${src}/pairs.py
        - ${src}/symbols.py
      outs: ["data/models/${item}/export"]

  predict:
    foreach: ${run}
    do:
      cmd: python -m stages.predict ${item}
      params: [evaluate.splits]
      deps:
        - data/models/${item}
        - data/plans/${item}.train.json
        - data/corpus/valid.tsv
        - data/corpus/test.tsv
        - ${versions}/predict.json
        - stages/export.py
        - stages/predict.py
        - ${src}/assets/added_words.txt
        - ${src}/assets/allowed_words.txt
        - ${src}/assets/badwords.txt
        - ${src}/assets/occasions.json
        - ${src}/assets/propriety.toml
        - ${src}/assets/tones.json
        - ${src}/corpus
        - ${src}/evaluation/endings.py
        - ${src}/evaluation/likelihood.py
        - ${src}/features
        - ${src}/form
        - ${src}/generation
        - ${src}/inference
        - ${src}/model
        - ${src}/hardware.py
        - ${src}/pairs.py
        - ${src}/symbols.py
      outs:
        - data/reports/predictions/${item}.txt
        - data/reports/predictions/${item}.json

  evaluate:
    cmd: python -m stages.evaluate
    params: [run, evaluate]
    deps:
      - data/raw
      - data/corpus
      - data/reports/predictions
      - ${versions}/evaluate.json
      - stages/evaluate.py
      - ${src}/assets/tones.json
      - ${src}/corpus
      - ${src}/evaluation
      - ${src}/features
      - ${src}/form
      - ${src}/pairs.py
      - ${src}/symbols.py
    outs: [data/reports/scores.json]
    metrics:
      - data/reports/metrics.json: {cache: false}

  report:
    cmd: python -m stages.report
    params: [profile]
    deps:
      - data/corpus
      - data/features/conditions
      - data/plans
      - data/teachers
      - data/models
      - data/reports/curves
      - data/reports/predictions
      - data/reports/scores.json
      - stages/report.py
      - ${src}/assets/tones.json
      - ${src}/evaluation
      - ${src}/features
      - ${src}/form
      - ${src}/pairs.py
      - ${src}/symbols.py
    outs: [data/reports/report.md, data/reports/figure.png, data/reports/run.json]

plots:
  - data/reports/losses.json: {title: Loss per character, template: overlay, x: step, y: valid_loss}
  - data/reports/curves: {x: step, y: [train_loss, valid_loss], y_label: loss}
