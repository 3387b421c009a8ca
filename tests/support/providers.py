"""A local server that speaks the protocols of OpenAI and Anthropic, and is as strict as they are.

For a model named gemini…, deepseek… or gpt-5.6…, it keeps the rules of that model's provider too.
"""

import json
import re
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DIMENSION = 64


@dataclass
class Says:
    """`calls` are names with arguments: a dict, or text as it is. `gate` is called halfway."""

    text: str = ""
    calls: list = field(default_factory=list)
    is_cut: bool = False  # The connection ends halfway.
    ends_cleanly: bool = False  # And that with the last chunk of HTTP, as behind a proxy.
    is_too_long: bool = False
    ending: str | None = None  # The reason for the end, in the provider's own word.
    refusal: str = ""
    thinking: str = ""  # Anthropic thinks again between calls.
    gate: object = None


@dataclass
class Fails:
    status: int
    message: str = "No."
    retry_after: str | None = None
    code: str | None = None
    location: str | None = None


@dataclass
class Asked:
    """A request, in neither provider's form. `results` are those of this turn's calls."""

    body: dict
    headers: dict
    instructions: str
    spoken: list
    results: list
    steps: int
    path: str = ""

    @property
    def text(self):
        return self.spoken[-1][1]


def fire(contract, arguments=None, target=None):
    return "fire", {"contract": contract, "arguments": arguments or {}, "target": target}


class Provider(ThreadingHTTPServer):
    """`answer` is a function from `Asked` to `Says` or `Fails`.

    A request of over `context_tokens` is refused with `overflow`. With none, it is cut, as Ollama does.
    Behind a proxy, that Ollama has only the paths under /v1.
    """

    def __init__(self):
        self.answer, self.asked, self.embedded, self.paths = None, [], [], []
        self.context_tokens, self.overflow, self.loaded, self.failed_loads = None, None, [], []
        self.is_proxied, self.measured = False, []
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def give(self, *answers):
        """These in order, and the last from then on."""
        left = list(answers)
        self.answer = lambda _: left.pop(0) if len(left) > 1 else left[0]

    def model(self, provider="openai", **more):
        """The provider "responses" is OpenAI with a model that takes tools only in that API."""
        if provider == "responses":
            return self.model(model="gpt-5.6") | more
        url = f"{self.url}/v1" if provider == "openai" else self.url
        return {"provider": provider, "model": "tiny", "url": url, **more}

    @property
    def is_ollama(self):
        return bool(self.context_tokens and not self.overflow)

    def handle_error(self, *_):
        with suppress(ConnectionError):  # Its client was killed.
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.paths.append(self.path)
        if self.path != "/api/ps" or not self.server.is_ollama or self.server.is_proxied:
            return self._fail(Fails(404))
        loaded = [{"name": name, "context_length": self.server.context_tokens} for name in self.server.loaded]
        return self._send(200, {"models": loaded})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.paths.append(path := self.path.partition("?")[0])
        if path == "/v1/embeddings":
            return self._embed(body)
        if path == "/api/generate":
            if self.server.is_proxied:
                return self._fail(Fails(404))
            if self.server.failed_loads:
                return self._fail(self.server.failed_loads.pop())
            self.server.loaded = [f"{body['model']}:latest"]
            return self._send(200, {"done": True, "done_reason": "load"})
        if path == "/v1/chat/completions" and body["model"].startswith("gpt-5.6") and "tools" in body:
            reason = "Function tools with reasoning_effort are not supported here. Use /v1/responses."
            return self._fail(Fails(400, reason))
        if self.server.is_ollama:
            _cut_as_ollama(body, self.server.context_tokens)
            if not body["stream"]:
                self.server.measured.append(_tokens_of(body))
                return self._send(200, {"usage": {"prompt_tokens": _tokens_of(body)}})
        elif self.server.overflow and _tokens_of(body) > self.server.context_tokens:
            return self._fail(self.server.overflow)
        read, write = _PROTOCOLS[path]
        try:
            headers = {name.lower(): value for name, value in self.headers.items()}
            asked = Asked(body, headers, *read(body), path)
            roles = [role for role, _ in asked.spoken]
            in_turn = (["user", "assistant"] * len(roles))[: len(roles)]
            assert self.server.is_ollama or (roles and roles == in_turn), roles
            assert roles[-1:] != ["assistant"] or "tools" not in body
            assert "temperature" not in body or headers.get("anthropic-version", "") < "2026-10-21"
            assert body["stream"] and all(text.strip() for _, text in asked.spoken)
        except (AssertionError, LookupError, ValueError) as error:
            return self._fail(Fails(400, f"The request is malformed: {error!r}"))
        self.server.asked.append(asked)
        if isinstance(says := self.server.answer(asked), Fails):
            return self._fail(says)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        events = [event.encode() for event in write(says, body)]
        if self.server.is_ollama:
            signed = b'data: {"system_fingerprint": "fp_ollama", '
            events = [event.replace(b"data: {", signed, 1) for event in events]
        for place, event in enumerate(events):
            if place == len(events) // 2:
                if says.gate:
                    says.gate()
                if says.is_cut:
                    self.close_connection = True
                    break
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))
        if says.ends_cleanly or not says.is_cut:
            self.wfile.write(b"0\r\n\r\n")
        return None

    def _embed(self, body):
        """Texts are near if they share words, and each model has a space of its own."""
        if self.server.answer and isinstance(fails := self.server.answer(None), Fails):
            return self._fail(fails)
        if (is_gemini := body["model"].startswith("gemini")) and len(body["input"]) > 100:
            return self._fail(Fails(400, "At most 100 requests can be in one batch."))
        self.server.embedded += body["input"]
        rows = []
        for index, text in enumerate(body["input"]):
            vector = [0.001] * DIMENSION
            for word in re.findall(r"\w+", text.lower()):
                vector[zlib.crc32(f"{word} {body['model']}".encode()) % DIMENSION] += 1
            rows.append({"object": "embedding", "index": index, "embedding": vector})
        if is_gemini:
            del rows[0]["index"]
        return self._send(200, {"object": "list", "data": rows[::-1], "model": body["model"]})

    def _fail(self, fails):
        problem = {"type": "error", "error": {"type": "api_error", "message": fails.message}}
        problem["error"] |= {"code": fails.code} if fails.code else {}
        problem["error"] |= {"type": "invalid_request_error"} if fails.status == 400 else {}
        self._send(fails.status, problem, {"Retry-After": fails.retry_after, "Location": fails.location})

    def _send(self, status, value, headers=None):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        for name, text in (headers or {}).items():
            if text:
                self.send_header(name, text)
        self.end_headers()
        self.wfile.write(body)


def _pieces(value):
    text = value if isinstance(value, str) else json.dumps(value)
    size = max(3, len(text) // 10)
    return [text[start : start + size] for start in range(0, len(text), size)]


def _tokens_of(body):
    sent = [body.get(name) for name in ("system", "tools", "messages")]
    # A word takes a token, however short it is.
    return len(json.dumps(sent, ensure_ascii=False).replace("a a ", 8 * "a")) // 4


def _cut_as_ollama(body, tokens):
    """It keeps the instructions and the last message, and as many before that as fit."""
    messages = body["messages"]
    while _tokens_of(body) > tokens and len(messages) > 2:
        del messages[1]


def signature(*signed):
    return f"signed{zlib.crc32(repr(signed).encode())}"


def _check_call(name, arguments):
    assert re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) and isinstance(arguments, dict)


def _result(text):
    try:
        return json.loads(text)
    except ValueError:  # It was cut to fit.
        return text


def _read_openai(body):
    instructions, spoken, results, steps, unanswered, ids = "", [], [], 0, [], []
    for message in body["messages"]:
        if message["role"] == "tool":
            assert message["tool_call_id"] == unanswered.pop(0)
            results.append(_result(message["content"]))
            continue
        assert not unanswered
        if body["model"].startswith("deepseek") and message["role"] == "assistant" and "tools" in body:
            assert "reasoning_content" in message, "The reasoning_content must be passed back."
        if message["role"] == "system":
            instructions = message["content"]
        elif calls := message.get("tool_calls"):
            steps, unanswered = steps + 1, [call["id"] for call in calls]
            ids += unanswered
            for call in calls:
                _check_call(call["function"]["name"], json.loads(call["function"]["arguments"]))
            if body["model"].startswith("gemini"):
                signed = {"google": {"thought_signature": signature(calls[0]["function"]["name"])}}
                assert calls[0].get("extra_content") == signed, "The call is missing a thought_signature."
        else:
            spoken.append((message["role"], message["content"]))
    assert not unanswered and all(ids) and len(set(ids)) == len(ids)
    return instructions, spoken, results, steps


def _write_openai(says, body):
    def event(**fields):
        head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
        return f"data: {json.dumps(head | fields)}\n\n"

    def chunk(delta, ending=None):
        return event(choices=[{"index": 0, "delta": delta, "finish_reason": ending}])

    is_gemini = body["model"].startswith("gemini")
    yield chunk({"role": "assistant", "content": None})
    yield from (chunk({"reasoning_content": piece}) for piece in _pieces(says.thinking))
    yield from (chunk({"content": piece}) for piece in _pieces(says.text))
    yield from (chunk({"refusal": piece}) for piece in _pieces(says.refusal))
    for index, (name, arguments) in enumerate(says.calls):
        head = {"id": f"id{index}", "type": "function", "function": {"name": name}}
        if is_gemini:  # It sends each call whole and with no index, and signs the first.
            head["function"]["arguments"] = json.dumps(arguments)
            head |= {} if index else {"extra_content": {"google": {"thought_signature": signature(name)}}}
            yield chunk({"tool_calls": [head]})
            continue
        yield chunk({"tool_calls": [head | {"index": index}]})
        for piece in _pieces(arguments):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    ending = "length" if says.is_too_long else "tool_calls" if says.calls and not is_gemini else "stop"
    yield chunk(None if is_gemini else {}, says.ending or ending)
    if body.get("stream_options", {}).get("include_usage"):
        read, written = _tokens_of(body), len(says.thinking + says.text) // 4
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        yield event(choices=[], usage=usage)
    yield "data: [DONE]\n\n"


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def _text_of(content):
    return content if isinstance(content, str) else "\n\n".join(block["text"] for block in content)


def _read_responses(body):
    instructions, spoken, results, steps, unanswered = body.get("instructions", ""), [], [], 0, []
    assert not {"reasoning_effort", "max_tokens", "max_completion_tokens"} & set(body), "Unknown parameter."
    reasoned = set()
    for item in body["input"]:
        kind = item.get("type", "message")
        if kind == "reasoning":
            assert item.get("encrypted_content") == signature(item["id"]), "Items are not persisted."
            reasoned.add(item["id"].removeprefix("rs_"))
        elif kind == "function_call":
            _check_call(item["name"], json.loads(item["arguments"]))
            assert "id" not in item or item["id"].split("_")[1] in reasoned, "Its reasoning is missing."
            steps += not unanswered
            unanswered.append(item["call_id"])
        elif kind == "function_call_output":
            assert item["call_id"] == unanswered.pop(0)
            results.append(_result(item["output"]))
        elif item["role"] in ("system", "developer"):
            instructions = _text_of(item["content"])
        elif "id" not in item:
            spoken.append((item["role"], _text_of(item["content"])))
    assert not unanswered
    return instructions, spoken, results, steps


def _write_responses(says, body):
    number = len(body["input"])
    response = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": body["model"]}
    yield _event("response.created", response=response | {"status": "in_progress", "output": []})
    reasoning = {"type": "reasoning", "id": f"rs_{number}", "summary": []}
    if "reasoning.encrypted_content" in body.get("include", ()):
        reasoning["encrypted_content"] = signature(reasoning["id"])
    items = [(reasoning, {}, None, "")]
    message = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": []}
    if says.text:
        content = [{"type": "output_text", "text": says.text, "annotations": []}]
        items.append((message, {"content": content}, "output_text", says.text))
    if says.refusal:
        items.append(
            (message, {"content": [{"type": "refusal", "refusal": says.refusal}]}, "refusal", says.refusal)
        )
    for index, (name, arguments) in enumerate(says.calls):
        call = {"type": "function_call", "id": f"fc_{number}_{index}", "call_id": f"call_{number}_{index}"}
        whole = {"arguments": "".join(_pieces(arguments))}
        items.append((call | {"name": name, "arguments": ""}, whole, "function_call_arguments", arguments))
    for index, (item, whole, kind, value) in enumerate(items):
        yield _event("response.output_item.added", output_index=index, item=item)
        place = {"item_id": item["id"], "output_index": index, "content_index": 0}
        yield from (_event(f"response.{kind}.delta", delta=piece, **place) for piece in _pieces(value))
        yield _event("response.output_item.done", output_index=index, item=item | whole)
    response["output"] = [item | whole for item, whole, *_ in items]
    if ending := says.ending or (says.is_too_long and "max_output_tokens"):
        response |= {"status": "incomplete", "incomplete_details": {"reason": ending}}
    yield _event(f"response.{response.setdefault('status', 'completed')}", response=response)


def _read_anthropic(body):
    spoken, results, steps, unanswered = [], [], 0, []
    assert body["max_tokens"]
    for message in body["messages"]:
        content = message["content"]
        if isinstance(content, str) or all(block["type"] == "text" for block in content):
            assert not unanswered
            spoken.append((message["role"], _text_of(content)))
            continue
        steps += message["role"] == "assistant"
        if (steps, message["role"]) == (1, "assistant") and "thinking" in body:
            assert content[0]["type"].endswith("thinking"), "The turn must start with a thinking block."
        for place, block in enumerate(content):
            if block["type"] == "tool_use":
                _check_call(block["name"], block["input"])
                assert re.fullmatch(r"[\w-]+", block["id"], re.ASCII)
                unanswered.append(block["id"])
            elif block["type"] == "tool_result":
                assert block["tool_use_id"] == unanswered.pop(0)
                results.append(_result(_text_of(block["content"])))
            elif block["type"] == "text":
                assert block["text"].strip()
            else:
                given = block.get("signature", block.get("data"))
                assert given == signature(place, block.get("thinking")), "Thinking cannot be modified."
    assert not unanswered
    return _text_of(body.get("system", "")), spoken, results, steps


def _write_anthropic(says, body):
    def deltas(kind, name, value):
        return [{"type": kind, name: piece} for piece in _pieces(value)]

    def think():
        if says.thinking:
            last = {"type": "signature_delta", "signature": signature(len(blocks), says.thinking)}
            signed = [*deltas("thinking_delta", "thinking", says.thinking), last]
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, signed))
            blocks.append(({"type": "redacted_thinking", "data": signature(len(blocks), None)}, []))

    blocks = []
    think()
    if says.text:
        blocks.append(({"type": "text", "text": ""}, deltas("text_delta", "text", says.text)))
    for index, (name, arguments) in enumerate(says.calls):
        if index:
            think()
        head = {"type": "tool_use", "id": f"id{index}", "name": name, "input": {}}
        blocks.append((head, deltas("input_json_delta", "partial_json", arguments)))
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    yield _event("message_start", message=message | {"usage": usage})
    yield _event("ping")
    for index, (head, pieces) in enumerate(blocks):
        yield _event("content_block_start", index=index, content_block=head)
        yield from (_event("content_block_delta", index=index, delta=piece) for piece in pieces)
        yield _event("content_block_stop", index=index)
    ending = "max_tokens" if says.is_too_long else "tool_use" if says.calls else "end_turn"
    yield _event("message_delta", delta={"stop_reason": says.ending or ending}, usage=usage)
    yield _event("message_stop")


_PROTOCOLS = {
    "/v1/chat/completions": (_read_openai, _write_openai),
    "/v1/responses": (_read_responses, _write_responses),
    "/v1/messages": (_read_anthropic, _write_anthropic),
}
