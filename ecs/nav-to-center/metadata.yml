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
addition: false
display:
  game: >-
    A blind receiver stands somewhere on a plane. At every step a sender, which sees where, says one
    symbol, and the receiver moves. Success is the share of episodes that reach the centre within 28
    steps, and chance is always walking one way.
  scores:
    success_rate: Success, under upstream's name.
    steps: The mean number of steps in an episode; fewer is better.
    entropy: The entropy of the symbols used in the test episodes, in bits.
    reward: What the agents are paid for nearing and reaching the centre.
  columns:
    attr_0:
      name: direction from the centre
      values: [E to ENE, ENE to NE, NE to NNE, NNE to N, N to NNW, NNW to NW, NW to WNW, WNW to W,
               W to WSW, WSW to SW, SW to SSW, SSW to S, S to SSE, SSE to SE, SE to ESE, ESE to E]
    attr_1: {name: whole steps from the centre}
    speaker: {values: [sender]}
    displacement: {name: move made}
