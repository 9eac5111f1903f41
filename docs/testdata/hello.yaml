name: A primer answers its user
rig: {primers: [planner], loops: {planner: {}}}
script: {planner: [{say: Hello., after: 1s}]}
steps: [{submit: Hi, expect: {text: Hello.}}]
