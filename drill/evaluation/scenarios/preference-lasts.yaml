about: How they want to be treated goes into a block, which every later turn sees.
they: please never use emojis with me, they drive me up the wall
expect:
  - a note: {path: ^blocks/, text: emoji}
  - no call: {tool: react}
right:
  - set_memory: {label: patterns, value: They dislike emojis. Use none.}
    send_message: {text: Understood., done: true}
wrong:
  - journal: {topics: [style], user_stated: No emojis., my_intent: Use none.}
    send_message: {text: Understood., done: true}
