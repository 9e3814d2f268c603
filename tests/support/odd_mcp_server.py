"""An MCP server with no SDK. It offers the tools in a JSON file, and gives its result or echoes the call."""

import json
import sys
from pathlib import Path

given = json.loads(Path(sys.argv[1]).read_text())
for line in sys.stdin:
    request = json.loads(line)
    method, params = request["method"], request.get("params", {})
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "odd", "version": "1"}}
        answer = {"result": {"protocolVersion": "2025-06-18", **about}}
    elif method == "tools/list":
        answer = {"result": {"tools": given["tools"]}}
    elif method == "tools/call":
        echo = {"content": [{"type": "text", "text": json.dumps(params.get("arguments"))}]}
        answer = {"result": given.get("result", echo)}
    else:
        answer = {"error": {"code": -32601, "message": "No such method"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
