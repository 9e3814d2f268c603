"""Released names of the model's package that now live elsewhere."""

MOVED = {
    "activities.model.price_list": "compat.retired.model",
    "activities.model.recovery:OTHER_TRIES": "compat.retired.model:OTHER_TRIES",
    "activities.model.transcript:get": "state.runs.transcripts:get",
    "activities.model.transcript:count_failure": "state.runs.transcripts:count_failure",
    "activities.model.transcript:receipts": "state.runs.tool_calls:of_step",
}
