"""The parameters of each `fn.*`. Their names say what language an argument is written in."""

_REST_END = ("jq", "sort", "has_big_int")
PARAMETERS: dict[str, tuple[str, ...]] = {
    "fnRestBasic": ("method", "url", "body", "credential", *_REST_END),
    "fnRestJwt": ("method", "url", "body", "token", *_REST_END, "prefix"),
    "fnRestJwtSecure": ("method", "url", "body", "credential", *_REST_END, "prefix"),
    "fnRestAdvanced": ("method", "url", "body", "headers", *_REST_END, "raw"),
    "fnParseHtmlWithRegex": ("url", "regex", "flags", "credential"),
    "fnCredentials": ("credential", "fallback", "jq"),
    "fnReadJsonFile": ("path", "jq"),
    "fnReadYamlFile": ("path", "jq"),
    "fnLs": ("path", "options"),
    "fnSsh": ("user", "host", "command", "jq", "timeout"),
    "fnDnsResolve": ("name", "record_type"),
    "fnJq": ("data", "jq"),
}
# These run inside the sandbox.
PURE = ("fnCidr", "fnCopy", "fnGetNumberedName", "fnSort", "fnTime")
# These stay on this machine.
QUICK = (*PURE, "fnJq", "fnLs", "fnReadJsonFile", "fnReadYamlFile")
# Arguments in which it matters who wrote what.
GUARDED = frozenset(
    ["url", "body", "credential", "fallback", "jq", "path", "user", "host", "command"]
)
