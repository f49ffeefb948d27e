# The variants are listed in params.yaml.
origin:
  source: ecs/egg-discrimination in elcc, an independent re-implementation
  upstream_source: https://github.com/facebookresearch/EGG
  paper: https://aclanthology.org/D19-3010/
system:
  game_type: signalling
  game_subtype: discrimination
  observation_type: vector
  observation_continuous: false
  data_source: synthetic
  seeding_available: true
  multi_step: false
  symmetric_agents: false
  multi_utterance: false
  more_than_2_agents: false
