about: '"Keep at me" is one reminder that rings until it is answered, not an endless repeat.'
they: antibiotic at noon, and keep at me every 5 minutes until I've taken it
expect:
  - 1 reminder: {new: yes}
  - 1 reminder: {nags: yes, repeats: no, due: 2027-04-14 12:00}
right:
  - set_reminder: {text: Take the antibiotic, when: noon, nag: 5m, important: true, done: true}
wrong:
  - set_reminder: {text: Take the antibiotic, when: every 5 minutes, important: true, done: true}
