"""How failures are written into a history: with no secret, and with no stack trace where the cause is plain."""

from dataclasses import replace

from temporalio.api.failure.v1 import Failure
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.converter import DataConverter, DefaultFailureConverter, PayloadConverter
from temporalio.exceptions import ApplicationError

from state.home import Home


def converter_for(home: Home) -> DataConverter:
    class Readable(DefaultFailureConverter):
        def to_failure(
            self, exception: BaseException, payload_converter: PayloadConverter, failure: Failure
        ) -> None:
            if isinstance(exception, ApplicationError) and exception.__cause__ is None:
                exception = exception.with_traceback(None)
            super().to_failure(exception, payload_converter, failure)
            failure.message = home.settings.redact(failure.message)
            failure.stack_trace = home.settings.redact(failure.stack_trace)

    return replace(pydantic_data_converter, failure_converter_class=Readable)
