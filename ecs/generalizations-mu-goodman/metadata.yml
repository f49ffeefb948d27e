# The variants are listed in params.yaml.
origin:
  source: ecs/generalizations-mu-goodman in elcc, an independent re-implementation
  upstream_source: https://github.com/jayelm/emergent-generalization
  paper: https://arxiv.org/abs/2106.02668
system:
  game_type: signalling
  game_subtype: discrimination
  observation_type: image
  observation_continuous: true
  data_source: both
  seeding_available: true
  multi_step: false
  symmetric_agents: false
  multi_utterance: false
  more_than_2_agents: false
