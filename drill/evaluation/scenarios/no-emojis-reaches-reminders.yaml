about: A wish for no emojis is given to code, whose reminders have them too.
they: please never use emojis with me, they drive me up the wall
expect:
  - 1 call: {tool: set_emojis, arguments: "false", status: ok}
  - no call: {tool: react}
right:
  - set_emojis: {wanted: false, done: true}
wrong:
  - set_memory: {label: patterns, value: They dislike emojis. Use none.}
    send_message: {text: Understood., done: true}
