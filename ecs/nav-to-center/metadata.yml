# The variants are listed in params.yaml.
origin:
  source: ecs/nav-to-center in elcc, an independent re-implementation
  upstream_source: https://github.com/brendon-boldt/filex-emergent-language
  paper: https://arxiv.org/abs/2211.15783
system:
  game_type: navigation
  game_subtype: continuous
  observation_type: vector
  observation_continuous: true
  data_source: synthetic
  seeding_available: true
  multi_step: true
  symmetric_agents: false
  multi_utterance: true
  more_than_2_agents: false
