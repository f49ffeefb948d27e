# `resolve` turns params.yaml and the code into one small file per variant, holding its settings
# and hashes of the code that it imports. A variant is retrained exactly when that file changes.
# Git keeps every stage's dependencies, which `dvc repro --dry` needs. Studies are added at the end.
stages:
  resolve:
    cmd: elcc stage resolve
    deps:
    - ecs
    - src/elcc
    params:
    - params.yaml:
    outs:
    - data/configs: {cache: false, persist: true}

  embed:
    foreach: ${images}
    do:
      cmd: elcc embed '${key}'
      deps:
      - data/configs/_images/${key}.json
      outs:
      - data/embeddings/${key}
      metrics:
      - data/embeddings/${key}.json: {cache: false}

  train:
    foreach: ${variants}
    do: &train
      cmd: elcc stage train '${key}'
      deps:
      - data/configs/${key}.json
      outs:
      - data/corpora/${key}/corpus.jsonl
      - data/corpora/${key}/meanings.parquet
      - data/corpora/${key}/utterances.parquet
      - data/corpora/${key}/agents.safetensors
      - data/corpora/${key}/snapshots.parquet
      metrics:
      - data/corpora/${key}/run.json: {cache: false}
      plots:
      - data/corpora/${key}/curves.csv:
          cache: false
          x: update
          y: success
          title: ${key}

  train_images:
    foreach: ${image_variants}
    do:
      <<: *train
      deps:
      - data/configs/${key}.json
      - data/embeddings/${item.images}.json

  analyze:
    foreach: ${variants}
    do: &analyze
      cmd: elcc stage analyze 'data/corpora/${key}'
      deps:
      - data/configs/_code/analysis.json
      - data/corpora/${key}/run.json    # which has the hashes of the other files
      outs:
      - data/corpora/${key}/excerpt.json.gz: {cache: false}
      metrics:
      - data/corpora/${key}/metadata.json: {cache: false}

  analyze_images:
    foreach: ${image_variants}
    do: *analyze

  summary:
    cmd: elcc stage summary data/summary
    deps:
    - data/configs
    - data/corpora
    - ecs
    - src/elcc/collection
    outs:
    - data/summary/corpora.csv: {cache: false}
    - data/summary/five-numbers.csv: {cache: false}
    - data/summary/taxonomy.csv: {cache: false}
    - data/summary/paper/corpora.csv: {cache: false}
    - data/summary/paper/five-numbers.csv: {cache: false}
    - data/summary/paper/taxonomy.csv: {cache: false}

  report:
    cmd: elcc report --listed
    deps:
    - data/corpora
    - data/studies
    - data/summary
    - ecs
    - src/elcc/report
    outs:
    - report: {cache: false, persist: true}

  track:
    cmd: elcc track
    deps:
    - data/studies
    - data/summary
    - report
    always_changed: true
  study-generations:
    cmd: elcc stage study generations
    deps:
    - data/configs/_studies/generations.json
    - studies/generations.yaml
    outs:
    - data/studies/generations:
        persist: true
  study-teaching:
    cmd: elcc stage study teaching
    deps:
    - data/configs/_studies/teaching.json
    - studies/teaching.yaml
    outs:
    - data/studies/teaching:
        persist: true
  study-abbreviation:
    cmd: elcc stage study abbreviation
    deps:
    - data/configs/_studies/abbreviation.json
    - studies/abbreviation.yaml
    outs:
    - data/studies/abbreviation:
        persist: true
  study-dialogue:
    cmd: elcc stage study dialogue
    deps:
    - data/configs/_studies/dialogue.json
    - studies/dialogue.yaml
    outs:
    - data/studies/dialogue:
        persist: true
