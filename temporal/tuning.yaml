# Temporal's dynamic configuration, for few workflows that should each answer at once.
# workers/embedded.py gives the reason for each value.
history.transferProcessorMaxPollRPS: [{ value: 1000 }]
history.timerProcessorMaxPollRPS: [{ value: 1000 }]
system.enableActivityEagerExecution: [{ value: true }]
system.enableEagerWorkflowStart: [{ value: true }]
matching.numTaskqueueReadPartitions: [{ value: 1 }]
matching.numTaskqueueWritePartitions: [{ value: 1 }]
frontend.enableServerVersionCheck: [{ value: false }]

# Only Strix calls the server by this name. A page in a browser on the host cannot, though it can reach the port.
frontend.httpAllowedHosts: [{ value: ["temporal:7243"] }]
