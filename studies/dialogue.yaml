# Run it with `elcc build --study dialogue`.
variants: [task-and-talk/overcomplete, task-and-talk/attribute-value, task-and-talk/memoryless-minimal]
set: {}
seeds: 8
