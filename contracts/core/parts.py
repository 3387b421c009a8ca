"""What the contracts of several modules are made of."""

from pydantic import AfterValidator, BaseModel

from brain.contracts.core.synapse import Synapse


class Part(BaseModel):
    """Inside a synapse, and as strict as one."""

    model_config = Synapse.model_config


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank")
    return text


NOT_BLANK = AfterValidator(_not_blank)
