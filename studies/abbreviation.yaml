# Run it with `elcc build --study abbreviation`.
variants: [anti-efficient/standard, anti-efficient/length-cost, anti-efficient/lazy,
  anti-efficient/impatient, anti-efficient/lazimpa]
set: {}
seeds: 3
