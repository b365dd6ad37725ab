"""Loading from a folder, from Hugging Face's cache or, as a last resort, from its hub."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

from huggingface_hub import constants, get_session

from alignment_format.files import InputError
from matcher.runtime.memory import is_out_of_memory

T = TypeVar("T")

_MOST_UNANSWERED_REQUESTS = 3
_TIMEOUT_KINDS = ("connect", "read", "write", "pool")


class _HubError(RuntimeError):
    """The hub is silent or busy. The hub's client does not know this error, so it does not retry."""


def pretrained(load: Callable[..., T], name: str, **options: Any) -> T:
    """Call `load`, a `from_pretrained` method, on local files first, and use the network only if that fails."""
    try:
        try:
            return load(name, local_files_only=True, trust_remote_code=False, **options)
        except Exception as error:
            if Path(name).is_dir() or is_out_of_memory(error):
                raise
        with _limited_waiting():
            return load(name, trust_remote_code=False, **options)
    except Exception as error:  # The hub, safetensors and tokenizers each have errors of their own.
        if is_out_of_memory(error):
            raise
        cause = str(_hub_error(error) or error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot load the model {name!r}: {cause}. "
            "Give a Hugging Face name or a model folder. To match without a model, use --preset fast."
        ) from error


def _hub_error(error: BaseException | None) -> _HubError | None:
    """Find a `_HubError` in the error's chain, where transformers may have wrapped it in general advice."""
    return error if error is None or isinstance(error, _HubError) else _hub_error(error.__context__)


@contextmanager
def _limited_waiting() -> Iterator[None]:
    """Make the hub's client give up on a hub that is silent or busy. A download that goes on may take any time.

    Left alone, it sends some requests with no time limit, and sleeps for as long as a reply asks.
    """
    unanswered = Counter[int]()  # By thread, since several files may be fetched at once.

    def before(request: Any) -> None:
        if unanswered[threading.get_ident()] >= _MOST_UNANSWERED_REQUESTS:
            raise _HubError(f"it is not cached, and {constants.ENDPOINT} does not answer. Check the connection")
        unanswered[threading.get_ident()] += 1
        request.extensions["timeout"] = dict.fromkeys(_TIMEOUT_KINDS, constants.HF_HUB_DOWNLOAD_TIMEOUT)

    def after(response: Any) -> None:
        if not response.is_server_error:
            unanswered[threading.get_ident()] = 0
        status = response.status_code
        if status == HTTPStatus.TOO_MANY_REQUESTS or (response.is_error and "Retry-After" in response.headers):
            raise _HubError(f"it is not cached, and {constants.ENDPOINT} is busy (status {status}). Try again later")

    hooks = get_session().event_hooks
    hooks["request"].append(before)
    hooks["response"].append(after)
    try:
        yield
    finally:
        hooks["request"].remove(before)
        hooks["response"].remove(after)
