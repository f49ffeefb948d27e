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
addition: false
display:
  game: >-
    A receiver in a grid world has a mission, such as "go to the red ball", but sees only the cell
    ahead and what it carries. Every few steps a sender, which sees the whole grid but not the
    mission, says a message. A meaning is the sender's view, turned so that the receiver heads up;
    its things are the door, the key and the objects, in that order. Success is the share of
    missions met within 64 steps, and chance is acting at random. A receiver can grope its way
    without messages, so their worth shows best in the steps taken.
  scores:
    success_rate: Success, under upstream's name.
    steps: The mean number of steps in an episode; fewer is better.
  columns:
    attr_0: {name: receiver's column}
    attr_1: {name: receiver's row from the bottom}
    attr_2: {name: way to the far room, values: [ahead, left, behind, right]}
    attr_3: {name: door, values: [open, shut, locked]}
    attr_4:
      name: thing 1 across
      values: &across
        [carried or gone, 7 left, 6 left, 5 left, 4 left, 3 left, 2 left, 1 left, in line,
         1 right, 2 right, 3 right, 4 right, 5 right, 6 right, 7 right]
    attr_5:
      name: thing 1 along
      values: &along
        [carried or gone, 7 behind, 6 behind, 5 behind, 4 behind, 3 behind, 2 behind,
         1 behind, level, 1 ahead, 2 ahead, 3 ahead, 4 ahead, 5 ahead, 6 ahead, 7 ahead]
    attr_6:
      name: thing 1 kind
      values: &kinds [gone, empty, wall, floor, door, key, ball, box]
    attr_7:
      name: thing 1 colour
      values: &colours [red, green, blue, purple, yellow, grey]
    attr_8: {name: thing 2 across, values: *across}
    attr_9: {name: thing 2 along, values: *along}
    attr_10: {name: thing 2 kind, values: *kinds}
    attr_11: {name: thing 2 colour, values: *colours}
    attr_12: {name: thing 3 across, values: *across}
    attr_13: {name: thing 3 along, values: *along}
    attr_14: {name: thing 3 kind, values: *kinds}
    attr_15: {name: thing 3 colour, values: *colours}
    attr_16: {name: thing 4 across, values: *across}
    attr_17: {name: thing 4 along, values: *along}
    attr_18: {name: thing 4 kind, values: *kinds}
    attr_19: {name: thing 4 colour, values: *colours}
    speaker: {values: [sender]}
    heading: &heading {name: heading, values: [east, south, west, north]}
    mission_kind: {values: *kinds}
    mission_colour: {values: *colours}
    thing_kinds: {values: *kinds}
    thing_colours: {values: *colours}
    actions:
      name: receiver's actions
      values: [left, right, forward, pick up, drop, toggle, wait]
  columns_in_format_1:
    attr_0: {name: steps right to the target}
    attr_1: {name: steps ahead to the target}
    attr_2: *heading
    attr_4: {name: load, values: *kinds}
