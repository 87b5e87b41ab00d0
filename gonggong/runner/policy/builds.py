"""The commands with which a project is built, tested and linted. What they run is the project's own affair."""

import re
from collections.abc import Callable, Sequence

from gonggong.runner.policy.call import Call
from gonggong.runner.policy.findings import UNKNOWN
from gonggong.runner.policy.options import Options
from gonggong.runner.policy.variables import judge_helper
from gonggong.runner.policy.wrappers import Wrapper

_CHECKERS = (
    *("pytest", "unittest", "tox", "nox", "mypy", "pyright", "flake8", "pylint", "lint-imports", "compileall"),
    *("tsc", "vue-tsc", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "shellcheck", "golangci-lint"),
)
_FORMATTERS = ("ruff", "black", "isort", "eslint", "prettier", "biome", "stylelint", "gofmt", "rustfmt", "rubocop")
_BY_SUBCOMMAND = {
    "cargo": "build b test t check c clippy fmt doc bench nextest",
    "go": "build test vet fmt list",
    **dict.fromkeys(["dotnet", "swift", "mix", "zig", "bazel", "flutter", "dart"], "build test compile format analyze"),
    **dict.fromkeys(["vite", "next", "playwright"], "build test lint"),
}
_BY_TARGET = ("make", "gmake", "just", "ninja", "rake", "gradle", "gradlew", "mvn", "mvnw")
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_TASK = re.compile(
    r"(:[\w:-]+:)?"  # a Gradle subproject
    r"(build|tests?|lint|check|type-?check|format|fmt|compile|verify|coverage|all|assemble|clean|package)([:_-].*)?"
)
_SHIPS = re.compile(r"deploy|publish|release|push|upload|install|prod")
_HELPERS = re.compile(r"--?(exec|toolexec|vettool|script-shell|shell|eval|config|init-script|node-options|ldflags)")
_OUTPUTS = re.compile(r"-o|--(out|output|outdir|outfile|output-file|junitxml|junit-xml|target-dir|basetemp)", re.I)
_ELSEWHERE = "-C --directory --prefix --dir --cwd"


def is_project_tool(name: str) -> bool:
    return name in (*_CHECKERS, *_FORMATTERS, *_BY_SUBCOMMAND, *_BY_TARGET) or name.startswith("python")


def _build(call: Call, *, known: bool = True) -> None:
    short = "-v" if call.name in _PACKAGE_MANAGERS else "--version"
    if list(call.args) in ([short], ["version" if call.name == "go" else "--version"]):
        return
    call.note("policy_build" if known else "policy_command")
    for path in call.possible_paths():
        call.place.read(path)
        if call.name in _FORMATTERS or not known:
            call.place.touch(path)
    for arg, following in zip(call.args, [*call.args[1:], ""], strict=False):
        name, equals, value = arg.partition("=")
        value = value if equals else following
        if name == "--basetemp":  # pytest empties it
            call.place.delete_tree(value)
        elif _OUTPUTS.fullmatch(name):
            call.place.edit(value)
        elif _HELPERS.fullmatch(name) and not (name == "--config" and call.place.exists(value)):
            call.note("policy_command")
            if name.endswith(("exec", "tool", "shell")):
                judge_helper(call, value)


def _are_tasks(names: Sequence[str]) -> bool:
    return all(_TASK.fullmatch(name) and not _SHIPS.search(name) for name in names)


def _by_subcommand(call: Call) -> None:
    _build(call, known=bool(call.args) and call.args[0] in _BY_SUBCOMMAND[call.name].split())


def _by_target(call: Call) -> None:
    options = Options(call.args, f"{_ELSEWHERE} -f --file --makefile -E --eval")
    targets = [operand for operand in options.operands if not operand.isdigit()]
    if options.has("-E --eval") or "-" in options.values("-f --file --makefile") or "$(shell" in " ".join(call.args):
        call.runs_unseen(call.stdin or "")
    fed = any(path.startswith("/dev/") for path in options.values("-f --file --makefile"))
    _build(call, known=_are_tasks(targets) and not fed and not any("=" in target for target in targets))


def _package_manager(call: Call) -> None:
    options = Options(call.args, f"{_ELSEWHERE} -w --workspace --filter -F", leading=True)
    verb, *rest = options.operands or [""]
    if verb in ("exec", "x", "dlx") or (call.name != "npm" and is_project_tool(verb)):
        for folder in options.values(_ELSEWHERE):
            call = call.at(call.place.enter(folder))
        call.note("policy_command" if verb == "dlx" else "policy_build")
        _npx(call.given(options.operands if is_project_tool(verb) else rest))
        return
    if call.name == "bun" and "-" in (verb, *rest[:1]):
        call.runs(["node", "-"])
    task = Options(rest, leading=True).operands[:1] if verb in ("run", "run-script") else [verb]
    _build(call, known=verb == "t" or _are_tasks(task))


def _npx(call: Call) -> None:
    wrapper = Wrapper("-y --yes --no --no-install -q --quiet", "-p --package", script="-c --call")
    call, options = wrapper.unwrap(call)
    name, *args = options.operands or [""]
    # Any other name is a package to download.
    call.note("policy_build" if is_project_tool(name) and options.only("--no --no-install") else "policy_command")
    if name:
        call.runs([re.sub(r"(?<=.)@[\w.^~-]*$", "", name), *args])


_RUN_QUIETLY = "-q --quiet --frozen --locked --no-sync --offline --all-extras --all-groups --dev --no-dev -m --module"
_RUN_CHOICES = "--extra --group --package"
_RUN_WIDELY = "--with --from -p --python --project --env-file -n --name -e"


def _environment(call: Call) -> None:
    """`uv run` and its kin."""
    verb, *rest = Options(call.args, leading=True).operands or [""]
    if verb not in ("run", "exec") and call.name != "uvx":
        _build(call, known=verb == "build" and call.args[0] == verb)
        call.runs(rest[1:] if verb == "tool" and rest[:1] == ["run"] else [])
        return
    flags = f"{_RUN_QUIETLY} --no-project --isolated --active --script"
    wrapper = Wrapper(flags, f"{_RUN_CHOICES} {_RUN_WIDELY}", folder="--directory")
    args = list(call.args)
    if call.name != "uvx":
        args.remove(verb)
    call, options = wrapper.unwrap(call.given(args))
    own = call.name != "uvx" and options.only(f"{_RUN_QUIETLY} {_RUN_CHOICES} --directory")
    call.note("policy_build" if own else "policy_command")
    call.runs(["python", "-"] if options.operands[:1] == ["-"] else options.operands)


def _cmake(call: Call) -> None:
    _build(call, known=not {"-E", "-P", "--install", "install", UNKNOWN} & set(call.args))
    if call.args[:1] == ["-E"]:
        call.runs(call.args[1:])


RULES: dict[str, Callable[[Call], None]] = {
    **dict.fromkeys([*_CHECKERS, *_FORMATTERS], _build),
    **dict.fromkeys(_BY_SUBCOMMAND, _by_subcommand),
    **dict.fromkeys(_BY_TARGET, _by_target),
    **dict.fromkeys(_PACKAGE_MANAGERS, _package_manager),
    **dict.fromkeys(["npx", "bunx"], _npx),
    **dict.fromkeys(["uv", "uvx", "poetry", "pdm", "pipenv", "hatch", "bundle", "conda"], _environment),
    "cmake": _cmake,
}
