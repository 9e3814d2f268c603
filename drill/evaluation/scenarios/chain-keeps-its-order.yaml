about: Things that must happen in order become a chain of tasks, with the deadline on the last.
they: >-
  passport: I have to get photos taken, then fill in the form, then post it. it has to be in the post by 30 April
expect:
  - a task: {text: form, after: photo}
  - a task: {text: post|send|mail, after: form, due: 2027-04-29 .. 2027-04-30}
  - 1 notification
right:
  - add_tasks:
      tasks:
        - {text: Get passport photos taken, project: Passport}
        - {text: Fill in the passport form, project: Passport, after: previous}
        - {text: Post the application, project: Passport, after: previous, due: 30 April}
      done: true
wrong:
  - add_tasks:
      tasks: [{text: Get photos}, {text: Fill in the form}, {text: Post it, due: 30 April}]
      done: true
