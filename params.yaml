scale: standard
device: auto

systems:
  egg-discrimination:
    defaults:
      vocabulary: 10
      length: 10
      lines: 10000
      sender_embedding: 16
      sender_width: 48
      receiver_embedding: 16
      receiver_width: 48
      glance: false
      eos_bias: -2.0
      updates: 1200
      batch: 48
      attempts: 2
      entropy_weight: 0.1
      optimiser: muon
      learning_rate: 0.01
      warm_up: 0.02
      cool_down: 0.5
  egg-reconstruction:
    defaults:
      vocabulary: 10
      length: 10
      lines: 10000
      sender_embedding: 16
      sender_width: 64
      receiver_embedding: 16
      receiver_width: 64
      glance: false
      eos_bias: -4.0
      updates: 1000
      batch: 64
      first_temperature: 1.0
      last_temperature: 1.0
      optimiser: muon
      learning_rate: 0.01
      warm_up: 0.02
      cool_down: 0.5
  nav-to-center:
    defaults:
      lexicon_size: 64
      temperature: 1.5
      lines: 10000
      width: 32
      updates: 782
      environments: 16
      rollout_steps: 16
      epochs: 10
      minibatches: 4
      learning_rate: 0.003
      epsilon: 0.00001
      max_gradient_norm: 0.5
      discount: 0.9
      gae_lambda: 0.95
      ratio_clip: 0.2
      value_weight: 0.5
      entropy_weight: 0.0
      standardise_advantages: true

variants:
  egg-discrimination/4-attr_4-val_3-dist_0-seed: {attributes: 4, values: 4, distractors: 3, seed: 0}
  egg-discrimination/4-attr_4-val_3-dist_1-seed: {attributes: 4, values: 4, distractors: 3, seed: 1}
  egg-discrimination/4-attr_4-val_3-dist_2-seed: {attributes: 4, values: 4, distractors: 3, seed: 2}
  egg-discrimination/6-attr_6-val_3-dist_0-seed: {attributes: 6, values: 6, distractors: 3, seed: 0}
  egg-discrimination/6-attr_6-val_3-dist_1-seed: {attributes: 6, values: 6, distractors: 3, seed: 1}
  egg-discrimination/6-attr_6-val_3-dist_2-seed: {attributes: 6, values: 6, distractors: 3, seed: 2}
  egg-discrimination/6-attr_6-val_9-dist_0-seed: {attributes: 6, values: 6, distractors: 9, seed: 0}
  egg-discrimination/6-attr_6-val_9-dist_1-seed: {attributes: 6, values: 6, distractors: 9, seed: 1}
  egg-discrimination/6-attr_6-val_9-dist_2-seed: {attributes: 6, values: 6, distractors: 9, seed: 2}
  egg-discrimination/8-attr_8-val_3-dist_0-seed: {attributes: 8, values: 8, distractors: 3, seed: 0}
  egg-discrimination/8-attr_8-val_3-dist_1-seed: {attributes: 8, values: 8, distractors: 3, seed: 1}
  egg-discrimination/8-attr_8-val_3-dist_2-seed: {attributes: 8, values: 8, distractors: 3, seed: 2}

  egg-reconstruction/4-attr_4-val_10-vocab_10-len: {attributes: 4, values: 4}
  egg-reconstruction/6-attr_6-val_10-vocab_10-len: {attributes: 6, values: 6}
  egg-reconstruction/8-attr_8-val_10-vocab_10-len: {attributes: 8, values: 8}

  nav-to-center/lexicon_size_7: {lexicon_size: 7}
  nav-to-center/lexicon_size_11: {lexicon_size: 11}
  nav-to-center/lexicon_size_17: {lexicon_size: 17}
  nav-to-center/lexicon_size_25: {lexicon_size: 25}
  nav-to-center/lexicon_size_37: {lexicon_size: 37}
  nav-to-center/lexicon_size_54: {lexicon_size: 54}
  nav-to-center/lexicon_size_80: {lexicon_size: 80}
  nav-to-center/lexicon_size_118: {lexicon_size: 118}
  nav-to-center/lexicon_size_174: {lexicon_size: 174}
  nav-to-center/lexicon_size_255: {lexicon_size: 255}
  nav-to-center/temperature_0.1: {temperature: 0.1}
  nav-to-center/temperature_0.167: {temperature: 0.167}
  nav-to-center/temperature_0.278: {temperature: 0.278}
  nav-to-center/temperature_0.464: {temperature: 0.464}
  nav-to-center/temperature_0.774: {temperature: 0.774}
  nav-to-center/temperature_1.29: {temperature: 1.29}
  nav-to-center/temperature_2.15: {temperature: 2.15}
  nav-to-center/temperature_3.59: {temperature: 3.59}
  nav-to-center/temperature_5.99: {temperature: 5.99}
  nav-to-center/temperature_10: {temperature: 10}
