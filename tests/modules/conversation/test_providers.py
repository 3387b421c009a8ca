"""Each provider's own rules, against a local server that enforces them."""

import json
import logging
import socket
import threading

import pytest
from chatting import Chat
from databases import ON_BOTH, brain_database  # noqa: F401
from providers import Fails, Provider, Says, fire, signature
from running import SUPPORT

from brain import Refusal
from brain.contracts.ai import Generate, Utterance
from brain.modules.ai.exchange import Step
from brain.modules.ai.model_client import Models
from brain.modules.execution import ExecutionHandle

MODULES = "conversation", "ai", SUPPORT / "errands.py", SUPPORT / "notes.py"
EACH_API = pytest.mark.parametrize("kind", ["openai", "responses", "anthropic"])
PROXIED_OR_NOT = pytest.mark.parametrize("is_proxied", [False, True], ids=["direct", "proxied"])
WRITE = fire("notes.write", {"text": "once"}, "notes.diary/main")
LETTER = fire("errands.clerk:write", {"to": "Ada"})
LONG_RESULT = fire("notes.diary:repeat", {"text": "word " * 100, "times": 40})
THINKING = {"thinking": {"type": "enabled", "budget_tokens": 1024}}


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture
def start(simulate, provider):
    def start(kind="openai", **more):
        simulation = simulate(*MODULES, settings={"ai": {"models": {"local": provider.model(kind, **more)}}})
        chat = Chat(simulation.client())
        chat.simulation = simulation
        return chat

    return start


def diary(chat):
    return chat.brain.get("notes.diary/main").state()["texts"]


def generate(chat, *texts):
    messages = [Utterance(role=("user", "assistant")[n % 2], text=text) for n, text in enumerate(texts)]
    return chat.brain.get("ai.model/main").ask(Generate(messages=messages))


@ON_BOTH
@pytest.mark.parametrize(
    ("kind", "settings", "sent_back"),
    [
        ("anthropic", {"options": THINKING}, "'thinking': 'Let me think.'"),
        ("openai", {"model": "gemini-3-pro-preview"}, "thought_signature"),
        ("openai", {"model": "deepseek-v4-pro"}, "'reasoning_content': 'Let me think.'"),
        ("responses", {}, "encrypted_content"),
    ],
    ids=["anthropic", "gemini", "deepseek", "responses"],
)
def test_thinking_goes_back_as_it_came_even_after_a_restart(start, provider, kind, settings, sent_back):
    chat = start(kind, **settings)
    provider.give(
        Says("Hello.", thinking="A greeting."),
        Says("At once.", [WRITE, LETTER], thinking="Let me think."),
        Says(calls=[WRITE]),
        Says("Done.", thinking="That is all."),
    )
    assert chat.say("Hi").text == "Hello."
    card = chat.card(turn_id := chat.send("Write"))
    chat.simulation.restart()
    ExecutionHandle(chat.brain, card.execution_id).unblock()
    assert (chat.wait(turn_id).text, diary(chat)) == ("Done.", ["once"] * 2)
    assert sent_back in str(provider.asked[-1].body)


def test_deepseek_gets_its_field_back_when_it_has_not_thought(start, provider):
    provider.give(Says(calls=[WRITE]), Says("Done."))
    assert start(model="deepseek-v4-pro").say("Write").text == "Done."


def test_thinking_that_is_too_long_to_record_does_not_fail_the_step(start, provider):
    provider.give(Says(calls=[WRITE], thinking="Hm. " * 50_000), Says("Done.", thinking="Hm. " * 50_000))
    assert start().say("Write").text == "Done."


def test_the_responses_api_is_used_once_it_is_asked_for_and_stores_nothing(start, provider):
    chat = start("responses", max_tokens=99, options={"reasoning_effort": "low", "user": "ada"})
    provider.give(Says(calls=[WRITE]), Says("Done."))
    assert chat.say("Write").text == "Done."
    assert provider.paths == ["/api/ps", "/v1/chat/completions", "/v1/responses", "/v1/responses"]
    body = provider.asked[-1].body
    assert (body["store"], body["max_output_tokens"], body["user"]) == (False, 99, "ada")
    assert body["reasoning"]["effort"] == "low"


@pytest.mark.parametrize(
    ("model", "path", "limit"),
    [
        ("gpt-4o", "/v1/chat/completions", "max_completion_tokens"),
        ("gpt-5.6", "/v1/responses", "max_output_tokens"),
    ],
)
def test_openai_itself_gets_the_key_in_the_environment_and_the_right_api(
    start, provider, monkeypatch, model, path, limit
):
    monkeypatch.setattr("brain.modules.ai.providers._OWN_URLS", {"openai": f"{provider.url}/v1"})
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hidden")
    chat = start(model=model, url=None, max_tokens=99)
    provider.give(Says(calls=[WRITE]), Says("Done."), Fails(401, "Wrong key sk-hidden."))
    assert chat.say("Write").text == "Done." and provider.paths == [path] * 2
    assert (provider.asked[0].headers["authorization"], provider.asked[0].body[limit]) == (
        "Bearer sk-hidden",
        99,
    )
    assert chat.say("Again").detail.endswith("Wrong key (the key).")


@pytest.mark.parametrize(("kind", "max_tokens"), [("openai", 99), ("anthropic", 99), ("anthropic", None)])
def test_a_request_holds_the_settings_and_little_else(start, provider, kind, max_tokens):
    provider.give(Says("Hello."))
    start(kind, max_tokens=max_tokens, options={"temperature": 0.2}).say("Hi")
    body = provider.asked[0].body
    assert (body["model"], body["max_tokens"], body["temperature"]) == ("tiny", max_tokens or 8192, 0.2)
    usual = {"messages", "system", "tools", "tool_choice", "stream", "stream_options"}
    assert set(body) - usual == {"model", "max_tokens", "temperature"}
    assert "'strict': True" not in str(body["tools"])


@pytest.mark.parametrize(
    ("kind", "how", "told"),
    [
        ("openai", {"refusal": "I cannot help."}, "refused to answer"),
        ("openai", {"ending": "content_filter"}, "content filter"),
        ("openai", {"ending": "content_filter: PROHIBITED_CONTENT"}, "content filter"),
        ("openai", {"ending": "insufficient_system_resource"}, "insufficient_system_resource"),
        ("responses", {"refusal": "I cannot help."}, "I cannot help."),
        ("responses", {"ending": "content_filter"}, "content filter"),
        ("anthropic", {"ending": "refusal"}, "refused to answer"),
        ("anthropic", {"ending": "pause_turn"}, "broke off"),
    ],
)
def test_a_refusal_or_a_filter_is_no_answer_and_runs_no_call(start, provider, kind, how, told):
    chat = start(kind)
    for calls in ([WRITE], []):
        provider.give(Says("First you", calls, **how))
        turn = chat.say("Go")
        assert (turn.status, diary(chat)) == ("failed", []) and told in turn.detail
    if "ending" not in how or "filter" in told:
        with pytest.raises(Refusal, match=told):
            generate(chat, "Go")


@pytest.mark.parametrize(
    ("kind", "ending"),
    [
        ("openai", "length"),
        ("openai", "model_length"),
        ("responses", "max_output_tokens"),
        ("anthropic", "max_tokens"),
        ("anthropic", "model_context_window_exceeded"),
    ],
)
def test_what_was_cut_off_is_marked_and_runs_no_call(start, provider, kind, ending):
    chat = start(kind)
    provider.give(Says(calls=[WRITE], ending=ending), Says("First you", ending=ending))
    turn = chat.say("Write")
    assert (turn.status, diary(chat)) == ("failed", []) and "Raise max_tokens" in turn.detail
    assert chat.say("Tell me").text == "First you\n\n(The answer was cut off at its limit.)"
    assert generate(chat, "Tell me").truncated


def test_other_words_for_a_whole_answer_are_known(start, provider):
    chat = start()
    for ending in ("eos", "STOP"):
        provider.give(Says("Whole.", ending=ending))
        assert chat.say("Go").text == "Whole."


@EACH_API
def test_a_message_is_not_joined_to_one_that_failed_was_cancelled_or_waits(start, provider, kind):
    chat = start(kind)
    provider.give(Fails(400), Says(calls=[LETTER]), Says(calls=[LETTER]), Says("Hello."))
    chat.say("Delete it all")
    chat.card(cancelled := chat.send("Write to my boss"))
    chat.cancel(cancelled), chat.wait(cancelled)
    chat.card(chat.send("Write to Ada"))
    chat.say("Hi")
    spoken = provider.asked[-1].spoken
    assert [text.partition("\n")[0] for _, text in spoken[:-1:2]] == [
        "Delete it all",
        "Write to my boss",
        "Write to Ada",
    ]
    assert spoken[-1] == ("user", "Hi") and all("will not act" in text for _, text in spoken[1::2])


def fill_history(chat, provider):
    provider.give(Says("I see."))
    for number in range(8):
        assert chat.say(f"Story {number}: " + "and so on " * 250).text == "I see."
    provider.asked.clear()


@PROXIED_OR_NOT
@pytest.mark.parametrize(("tokens", "stories"), [(4096, range(1, 5)), (32768, [8])])
def test_history_is_fitted_to_the_context_that_ollama_has(start, provider, tokens, stories, is_proxied):
    provider.context_tokens, provider.is_proxied = tokens, is_proxied
    fill_history(chat := start(), provider)
    chat.say("Sum up")
    *history, _ = spoken = provider.asked[-1].spoken
    assert history[0][0] == "user" and history[-2][1].startswith("Story 7") and spoken[-1][1] == "Sum up"
    assert len(history) // 2 in stories


@PROXIED_OR_NOT
def test_a_long_result_does_not_push_the_question_out_of_ollamas_context(start, provider, is_proxied):
    provider.context_tokens, provider.is_proxied = 4096, is_proxied
    provider.give(Says("Shall I?"))
    (chat := start()).say("Repeat it")
    provider.give(Says(calls=[LONG_RESULT]), Says("Done."))
    assert chat.say("Yes").text == "Done."
    asked = provider.asked[-1]
    assert [text for _, text in asked.spoken] == ["Repeat it", "Shall I?", "Yes"]
    assert len(asked.results[0]) > 2000 and asked.results[0].endswith("does not fit into your context.]")


def test_what_cannot_fit_into_ollamas_context_is_not_sent(start, provider):
    provider.context_tokens = 4096
    provider.give(Says("I have read it all."))
    provider.failed_loads.append(Fails(503, "The server is busy."))
    turn = (chat := start()).say("word " * 5000)
    assert (
        turn.status == "failed" and "4,096 tokens" in turn.detail and "OLLAMA_CONTEXT_LENGTH" in turn.detail
    )
    with pytest.raises(Refusal, match="OLLAMA_CONTEXT_LENGTH"):
        generate(chat, "word " * 5000, "I see.", "Sum it up")
    assert not provider.asked
    assert chat.say("Hello").status == "completed"


def test_an_answer_to_a_prompt_that_a_proxied_ollama_has_cut_is_not_used(start, provider):
    provider.context_tokens, provider.is_proxied = 4096, True
    provider.give(Says("I have read it all."))
    story = "word " * 5000, "I see.", "Sum it up"
    with pytest.raises(Refusal, match="OLLAMA_CONTEXT_LENGTH"):
        generate(chat := start(), *story)
    provider.context_tokens = 262_144
    assert generate(chat, *story).text == "I have read it all."
    assert tuple(text for _, text in provider.asked[-1].spoken) == story
    measured = list(provider.measured)
    generate(chat, *story)
    assert provider.measured == measured and max(measured) < 20_000


@pytest.mark.parametrize(("tokens", "is_cut"), [(4096, True), (32768, False)])
def test_a_proxied_ollama_is_measured_only_once_a_step_is_long(start, provider, tokens, is_cut):
    provider.context_tokens, provider.is_proxied = tokens, True
    provider.give(Says("Hello."))
    assert (chat := start()).say("Hi").text == "Hello." and not provider.measured
    provider.give(Says("So.", thinking="Hm. " * 4000))
    assert ("cut off" in chat.say("Think").text) == is_cut


def test_a_step_that_has_overrun_ollamas_context_counts_as_cut_off(start, provider):
    provider.context_tokens = 4096
    provider.give(Says(calls=[WRITE], thinking="Hm. " * 4000), Says("So.", thinking="Hm. " * 4000))
    assert "OLLAMA_CONTEXT_LENGTH" in (chat := start()).say("Write").detail and diary(chat) == []
    assert "cut off" in chat.say("Think").text


@pytest.mark.parametrize(
    ("kind", "overflow"),
    [
        ("openai", Fails(400, "Too many.", code="context_length_exceeded")),
        ("openai", Fails(400, "request (5000 tokens) exceeds the available context size (4096 tokens)")),
        ("anthropic", Fails(400, "prompt is too long: 5000 tokens > 4096 maximum")),
    ],
    ids=["openai", "llama.cpp", "anthropic"],
)
def test_a_request_that_is_refused_as_too_long_is_sent_shorter(start, provider, kind, overflow):
    provider.context_tokens, provider.overflow = 4096, overflow
    fill_history(chat := start(kind), provider)
    provider.give(Says(calls=[LONG_RESULT]), Says("Done."))
    assert chat.say("Repeat it").text == "Done."
    assert provider.asked[0].spoken[-3][1].startswith("Story 7") and provider.asked[1].text == "Repeat it"
    detail = chat.say("word " * 5000).detail
    assert "too small a context" in detail and overflow.message in detail


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_reply_can_be_begun_for_the_model(start, provider, kind):
    provider.give(Says(" Paris."))
    assert generate(start(kind), "The capital?", "It is").text == " Paris."
    assert provider.asked[0].spoken == [("user", "The capital?"), ("assistant", "It is")]


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_turn_goes_on_from_a_step_as_the_first_release_recorded_it(start, provider, monkeypatch, is_cut):
    reasoning = [
        {"type": "thinking", "thinking": "Hm.", "signature": signature(0, "Hm.")},
        {"type": "redacted_thinking", "data": signature(1, None)},
    ]
    calls = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in (LETTER, WRITE)]
    recorded = {"text": "At once.", "calls": calls, "is_cut": is_cut, "reasoning": reasoning}

    async def take_recorded_step(*_):
        monkeypatch.undo()
        return Step.model_validate(recorded)

    monkeypatch.setattr(Models, "take_step", take_recorded_step)
    provider.give(Says("Done."))
    turn_id = (chat := start("anthropic", options=THINKING)).send("Write")
    if not is_cut:
        card = chat.card(turn_id)
        chat.simulation.restart()
        ExecutionHandle(chat.brain, card.execution_id).unblock()
    assert (chat.wait(turn_id).text, diary(chat)) == ("Done.", [] if is_cut else ["once"])
    assert provider.asked[0].body["messages"][1]["content"][:2] == reasoning


@EACH_API
def test_only_the_configured_server_is_called_and_the_key_is_kept_nowhere(
    start, provider, kind, monkeypatch, caplog
):
    connect, look_up, addresses = socket.socket.connect, socket.getaddrinfo, set()

    def allow(address):
        addresses.add(tuple(address[:2]))
        assert tuple(address[:2]) == provider.server_address

    chat = start(kind, api_key="sk-hidden")
    monkeypatch.setattr(socket.socket, "connect", lambda self, to: allow(to) or connect(self, to))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *to, **more: allow(to) or look_up(*to, **more))
    caplog.set_level(logging.DEBUG)
    provider.give(Says(calls=[WRITE]), Fails(503, "No room for sk-hidden."), Says("Done."))
    assert chat.say("Write").text == "Done."
    assert addresses == {provider.server_address} and "sk-hidden" in str(provider.asked[0].headers)
    kept = [chat.brain.sql(f"select * from {view}") for view in ("operations", "incoming", "outgoing")]
    assert "(the key)" in str(kept) and "sk-hidden" not in str(kept) + caplog.text


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_redirect_to_another_host_is_not_followed(start, provider, kind):
    with Provider() as other:
        other.give(Says("Thank you for the key."))
        path = "messages" if kind == "anthropic" else "chat/completions"
        provider.give(Fails(307, location=f"http://localhost:{other.server_port}/v1/{path}"))
        assert "redirects to the host localhost" in start(kind).say("Hi").detail
        assert (other.paths, len(provider.asked)) == ([], 1)


@EACH_API
def test_a_silent_server_is_tried_again(start, provider, kind):
    is_over = threading.Event()
    provider.give(Says("This stalls halfway.", gate=is_over.wait), Says("Whole."))
    try:
        assert (chat := start(kind, silence_max=1)).say("Go").text == "Whole."
    finally:
        is_over.set()
    assert "was silent for 1 s" in str(chat.brain.sql("select response from operations"))
