"""The one table of providers: where each lives, and how its dialect differs."""

from dataclasses import dataclass, replace

GENERIC_KEY = "PINOCCHIO_API_KEY"
NO_MODEL = "$"


@dataclass(frozen=True)
class Provider:
    url: str = ""
    key_variable: str = ""  # empty: it needs no key
    model: str = ""  # the default, where one is obvious
    api: str = "chat"  # the default, at its own address
    is_local: bool = False  # It may pass on a tool call as the text that it is.
    module: str = ""  # For a model in this process: who has its `transport(options)`.
    # The rest is its dialect of Chat Completions.
    # The fields of an earlier reply that go back. Any other may be refused.
    echoes: tuple[str, ...] = ()
    needs_reasoning: bool = False  # on every assistant message, even if it is empty
    thinks_in_content: bool = False  # `reasoning` goes back as a part of `content`
    takes_stream_options: bool = True
    limit: str = "max_tokens"  # the field that limits a reply's length
    # Patterns for the models that cache nothing unless they are told to, in two ways.
    caches_on_request: str = NO_MODEL
    caches_up_to_a_mark: str = NO_MODEL
    call_id: str = r"[\w-]{1,40}"  # a call's id is replaced unless it fits this
    takes_turns: bool = False  # It refuses two messages in a row from one side.


ANY_ID = r".+"  # Some open models read meaning into their own ids.
# Such a server uses the model's own chat template, and many insist on turn-taking.
LOCAL = Provider(takes_turns=True, is_local=True)
COMPATIBLE = Provider(
    echoes=("reasoning_content", "reasoning_details", "extra_content"), call_id=ANY_ID
)

PROVIDERS = {
    "deepseek": Provider(
        "https://api.deepseek.com",
        "DEEPSEEK_API_KEY",
        model="deepseek-flash",
        echoes=("reasoning_content",),
        needs_reasoning=True,
        call_id=ANY_ID,
    ),
    "openai": Provider(
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        api="responses",
        limit="max_completion_tokens",
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        echoes=("reasoning_details",),
        caches_on_request="~?anthropic/",
        caches_up_to_a_mark=r"qwen/(qwen3-max|qwen[\d.]*-plus|qwen3-coder-(plus|flash))$"
        r"|deepseek/deepseek-v3\.2$",
        call_id=ANY_ID,
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        echoes=("extra_content",),
        call_id=ANY_ID,
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", api="messages"
    ),
    "groq": Provider("https://api.groq.com/openai/v1", "GROQ_API_KEY", call_id=ANY_ID),
    "mistral": Provider(
        "https://api.mistral.ai/v1",
        "MISTRAL_API_KEY",
        echoes=("reasoning",),
        thinks_in_content=True,
        takes_stream_options=False,
        call_id=r"[a-zA-Z0-9]{9}",
        takes_turns=True,
    ),
    "ollama": Provider(
        "http://localhost:11434/v1", echoes=("reasoning",), is_local=True
    ),
    "llamacpp": replace(
        LOCAL, url="http://localhost:8080/v1", echoes=("reasoning_content",)
    ),
    "lmstudio": replace(LOCAL, url="http://localhost:1234/v1"),
    "vllm": replace(
        LOCAL, url="http://localhost:8000/v1", echoes=("reasoning",), call_id=ANY_ID
    ),
    # In process, so the address is never dialled. It is as strict as DeepSeek.
    "mock": Provider(
        "http://mock",
        model="mock",
        module="shared.mock.engine",
        echoes=("reasoning_content",),
        needs_reasoning=True,
    ),
}

KEY_VARIABLES = {GENERIC_KEY, *(row.key_variable for row in PROVIDERS.values())} - {""}
