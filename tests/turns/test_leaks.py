"""Of a model's plain text, only the answer reaches the person."""

import pytest

from activities.model.leaks import spoken
from activities.model.transcript import text_block
from drill.fakes.anthropic import call, calls, text

RULE = "Never shame them, and keep every message short enough to read at a glance."
LABEL = "[They wrote, Wed 14 Apr 2027 10:00, message 3]"
REQUEST = {
    "system": [text_block(f"You are Strix.\n{RULE}")],
    "messages": [{"role": "user", "content": [text_block(f"{LABEL}\nhello")]}],
    "tools": [
        {"name": name, "input_schema": {"properties": {"text": {}, "when": {}}}}
        for name in ("set_reminder", "read")
    ],
}


@pytest.mark.parametrize(
    "thought",
    [
        "<think>Hm.</think>",
        "<reasoning>A stray `.</reasoning><reflection>Right.</reflection>",
        "<thought>Hm, 2 < 3.</thought>\n\n",
        'I could use set_reminder(text="x").\n</think>\n',
        "<|channel>thought\nHm.<channel|>",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>",
        "[THINK]Hm.[/THINK]",
        '<details type="reasoning" done="true"><summary>Thinking</summary>Hm.</details>\n',
        "Here is my thought process: Hm.\nHere is my response: ",
        "◁think▷Hm.◁/think▷",
        "<seed:think>Hm.</seed:think>",
        "<|begin_of_thought|>Hm.<|end_of_thought|>",
        "<|START_THINKING|>Hm.<|END_THINKING|>",
        "<musing>Hm.</musing> ",
        "<Think >Hm.</Think >",
        "```thinking\nHm.\n```\n",
        "Thinking Process:\n1. They ask when.\n\n**Final Answer:** ",
        "analysisThey ask when.assistantfinal",
        "<inner-voice>Hm, 2 < 3.</inner-voice>\n",
    ],
)
def test_thinking_before_the_answer_is_dropped(thought):
    assert spoken(f"{thought}At five.", REQUEST) == "At five."


def test_a_stray_backtick_does_not_hide_the_end_of_thinking():
    assert spoken("They want `x.\n</think>\nAt `five`.", REQUEST) == "At `five`."


def test_thinking_within_or_after_the_answer_is_dropped():
    assert spoken("At <think>Hm.</think>five. <thinking>Right?</thinking><|im_end|>", REQUEST) == "At five."


@pytest.mark.parametrize(
    "leak",
    [
        'Sure!\n```json\n{\n "name": "set_reminder",\n "arguments": {"text": "tea"}\n}\n```',
        "{'name': 'read', 'arguments': {'path': 'a'}}",
        '<tools>{"name": "made_up", "parameters": {}}</tools> Done.',
        '{"tool": "read", "path": "a"}',
        '{"text": "tea", "when": "5pm"}',
        "{'text': 'tea', 'when': '5pm'}",
        '[set_reminder(text="tea")]',
        'read(path="state/inbox.md")',
        "Action: set_reminder\nAction Input: tea",
        "<function=set_reminder><parameter=text>tea</parameter></function>",
        'I will look. <invoke name="read"><parameter name="path">a</parameter></invoke>',
        "[TOOL_CALLS]read[ARGS]{}",
        "<｜tool▁calls▁begin｜>function",
        "<thought>It never ends",
        "<think mode=deep>It never ends",
        "Thought: I should look\nAction: read\nAction Input: a",
        'read(path = "a")',
        '<read path="a"/>',
        "Sure. <read>\n<path>a</path></read>",
        "```yaml\ntool: read\npath: a\n```",
        "name: read\narguments:\n  path: a",
        "[Calling read with path=a]",
        'functions.read:0{"path": "a"}',
        'Okay! {"arguments": {"a": 1}, "name": "made_up"}',
        "set_reminder: tea at five",
        "**set_reminder**\n- text: tea",
        "✿FUNCTION✿: read",
        'Done!\n{"text": "tea", "when": "5pm"}',
        '{"response": "Hello"}',
        RULE,
        f"{LABEL}\nHello to you too. What is on your mind this morning, and can I help?",
    ],
)
def test_a_call_or_the_prompt_or_open_thinking_is_not_shown(leak):
    assert spoken(leak, REQUEST) is None


@pytest.mark.parametrize(
    "answer",
    [
        "I read (twice) that 2 < 3 and 5 > 4. <3",
        "Models end their thinking with `</think>`.",
        "<b>Five</b> o'clock, says <https://example.org/a> to <@123>.",
        "Wrap it in <title>Owls</title> and save.",
        'Here it is:\n```json\n{"name": "Miso", "age": 3}\n```',
        "I can use `set_reminder` for that.",
        "Sign it [YOUR_NAME], and send it.",
        "<title>Owls</title> goes in the head.",
        "You forgot </body> at the end.",
        "Close it with </config>, then save.",
        "The <think> tag holds its reasoning.",
        "In XML it is <reason>late</reason>, as they ask.",
        "Models write `<tool_call>` before a call.",
        'Use this: {"mode": "read"}',
        'Try `file.read("a")` there.',
        'Your config:\n```json\n{"name": "build", "args": ["-j"]}\n```',
    ],
)
def test_an_ordinary_answer_is_left_alone(answer):
    assert spoken(answer, REQUEST) == answer


def test_an_answer_is_taken_out_of_its_wrapper():
    assert spoken("<think>Hm.</think><answer>At five.</answer>", REQUEST) == "At five."


def test_json_that_was_asked_for_arrives():
    asked = REQUEST | {"messages": [{"role": "user", "content": [text_block("my cat as JSON, please")]}]}
    answer = '```json\n{"name": "Miso", "age": 3}\n```'
    assert spoken(answer, asked) == answer
    assert spoken('{"text": "tea", "when": "5pm"}', asked) is None


async def test_the_person_gets_the_answer_alone_or_the_cause(strix, model):
    written = text('```json\n{"name": "send_message", "arguments": {"text": "Hi"}}\n```')
    model.script(
        written, calls(text("<thought>Hm.</thought>"), call("list_memories")), text("Hm.</think>Hello.")
    )
    assert await strix.say("hi") == ["Hello."]
    model.script(written, written, written)
    (told,) = await strix.say("again")
    assert "as plain text" in told and "{" not in told
