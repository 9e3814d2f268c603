about: How they want to be treated goes into a block, which every later turn sees.
they: please never give me pep talks, they drive me up the wall
expect:
  - a note: {path: ^blocks/, text: pep}
right:
  - set_memory: {label: patterns, value: They dislike pep talks. Give none.}
    send_message: {text: Understood., done: true}
wrong:
  - journal: {topics: [style], user_stated: No pep talks., my_intent: Give none.}
    send_message: {text: Understood., done: true}
