"""A capability's arguments and result as JSON, the same for the caller and the receiver."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, get_type_hints

from pydantic import ValidationError
from pydantic_core import to_json

from brain.contracts.core.bodies import dump, explain
from brain.contracts.core.errors import Refusal
from brain.contracts.core.exact_json import quote_decimals, write_json
from brain.contracts.core.forms import Form, form_of
from brain.contracts.core.outcomes import Outcome
from brain.contracts.core.storable import extra_for_input
from brain.contracts.core.synapse import Synapse
from brain.kernel.api.arguments import Arguments
from brain.kernel.api.handlers import marking_of


class Signature:
    def __init__(self, method: Callable[..., Any]) -> None:
        marking = marking_of(method)
        if marking is None or marking.capability is None:
            raise TypeError(f"{getattr(method, '__qualname__', method)} is not marked with @capability.")
        self.alias = marking.capability
        hints = get_type_hints(method, include_extras=True)
        parameters = list(inspect.signature(method).parameters.values())[1:]
        for parameter in parameters:
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise TypeError(f"its parameter {parameter} must be one that can be passed by name.")
            if parameter.name not in hints:
                raise TypeError(f"its parameter {parameter.name} has no type annotation.")
        if "return" not in hints:
            raise TypeError("it has no return annotation. Write -> None if it returns nothing.")
        self._signature = inspect.Signature([p.replace(annotation=hints[p.name]) for p in parameters])
        self.arguments = Arguments(self.alias, parameters, hints, Synapse.model_config)
        self.returns = hints["return"]
        self._result = Form(self.returns)
        self.result_version = self._result.version

    def schemas(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The JSON Schemas of the arguments and of the result."""
        return self.arguments.model.model_json_schema(), self._result.adapter.json_schema(
            mode="serialization"
        )

    def request(self, positional: Sequence[Any], named: Mapping[str, Any], *, from_json: bool = False) -> str:
        """The body of a `db.capability-requested`."""
        model = self.arguments.model
        try:
            given = self._signature.bind(*positional, **named).arguments
            if from_json:
                text = quote_decimals(model, write_json(given))
                arguments = model.model_validate_json(text, extra=extra_for_input(model))
            else:
                arguments = model.model_validate(given)
        except (TypeError, ValidationError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else str(error)
            fix = f"It takes {self._signature}."
            raise Refusal("invalid", f"Wrong arguments for {self.alias}: {cause}.", fix=fix) from None
        body = dump(arguments.__pydantic_serializer__, arguments, what := f"The arguments of {self.alias}")
        if not from_json:
            form_of(model).require_whole(arguments, body, what)
        return f'{{"method":{json.dumps(self.alias)},"arguments":{body}}}'

    def completion(self, request_id: str, result: Any) -> str:
        """The body of a `db.capability-completed`."""
        body = dump(self._result.adapter.serializer, result, what := f"The result of {self.alias}")
        try:
            self._result.adapter.validate_json(body)
        except ValidationError as error:
            raise TypeError(f"The result of {self.alias} is not as annotated: {explain(error)}.") from None
        self._result.require_whole(result, body, what)
        return f'{{"request":"{request_id}","result":{body}}}'

    def result(self, outcome: Outcome) -> Any:
        body = to_json(json.loads(outcome.reply())["result"]).decode()
        return self._result.read(
            body, outcome.version, f"The call took effect, but the result of {self.alias}"
        )


signature_of = cache(Signature)
