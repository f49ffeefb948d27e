# Run it with `elcc build --study teaching`.
variants: [ease-of-teaching/no-reset, ease-of-teaching/reset]
set: {}
seeds: 20
