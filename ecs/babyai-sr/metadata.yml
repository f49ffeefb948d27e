# The variants are listed in params.yaml.
origin:
  source: ecs/babyai-sr in elcc, an independent re-implementation
  upstream_source: https://github.com/thomasaunger/babyai_sr
  paper: https://arxiv.org/abs/2001.01772
system:
  game_type: navigation
  game_subtype: gridworld
  observation_type: vector
  observation_continuous: false
  data_source: synthetic
  seeding_available: true
  multi_step: true
  symmetric_agents: false
  multi_utterance: true
  more_than_2_agents: false
