# The variants are listed in params.yaml.
origin:
  source: ecs/ec-at-scale in elcc, an independent re-implementation
  upstream_source: https://github.com/google-deepmind/emergent_communication_at_scale
  paper: https://openreview.net/forum?id=AUGBfDIV9rL
system:
  game_type: signalling
  game_subtype: discrimination
  observation_type: image
  observation_continuous: true
  data_source: natural
  seeding_available: true
  multi_step: false
  symmetric_agents: false
  multi_utterance: false
  more_than_2_agents: true
