"""What a screen is made of: functions that get a Visit, run in a thread, and return a page or an answer."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field

from aiohttp import web

from core.errors import BadInput
from state.files.atomic import version_of
from state.home import Home


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


@dataclass(frozen=True)
class Visit:
    home: Home
    request: web.Request
    fields: Mapping[str, str]  # of the query, or of the form
    at: float  # when the person acted, which is earlier than now if the request had to wait
    device: int = 0
    uploads: list[Upload] = field(default_factory=list)

    def get(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    def number(self, name: str) -> int:
        text = self.get(name) or "0"
        if not (text.isascii() and text.isdigit() and len(text) < 16):
            raise BadInput(f"{name.capitalize()} must be a whole number.")
        return int(text)

    @property
    def key(self) -> str:
        """The same for a request that is sent again, and another if any word of it was changed."""
        if not self.get("key"):
            raise BadInput("The request has no key. Load the page again.")
        said = sorted(item for item in self.fields.items() if item[0] != "waited")
        files = [(upload.name, len(upload.data)) for upload in self.uploads]
        return f"web:{version_of(ascii((self.request.path, said, files)))}"


@dataclass(frozen=True)
class Answer:
    """What the page does after a form was sent."""

    text: str = ""  # to show
    undo: str = ""  # the command that takes it back
    label: str = ""  # if set, the text is a question, and that command is the button that says yes
    go: str = ""  # the page to open next
    problem: bool = False  # nothing was done, and the form keeps its text
    fields: Mapping[str, str] = field(default_factory=dict)  # new values for a form that was refused
    links: Mapping[str, str] = field(default_factory=dict)  # by label, to show after the text

    def response(self, status: int = 200) -> web.Response:
        return web.json_response(asdict(self), status=status)


View = Callable[[Visit], web.StreamResponse | Answer]

VIEWS: dict[tuple[str, str], View] = {}
PUBLIC: set[View] = set()


def view(method: str, path: str, *, public: bool = False) -> Callable[[View], View]:
    """Only a signed-in browser reaches a view, unless it is `public`."""

    def register(function: View) -> View:
        VIEWS[method, path] = function
        if public:
            PUBLIC.add(function)
        return function

    return register
