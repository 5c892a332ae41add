"""Stands in for the streaming APIs of Anthropic (Messages) and OpenAI (Responses)."""

import json
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"input_tokens": 10, "output_tokens": 5}


class ScriptedModel(ThreadingHTTPServer):
    """Makes the tool call, a name and its arguments, if there is one. Every other answer is `reply`."""

    def __init__(self, reply, call):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reply, self.call, self.requests = reply, call, []


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        events_of = {"/v1/messages": messages, "/v1/responses": responses}.get(self.path.partition("?")[0])
        if not events_of:
            self.send_error(404)
            return
        model, request, call = self.server, json.loads(body), None
        model.requests.append(request)
        if request.get("tools"):
            call, model.call = model.call, None
        events = events_of(request, uuid.uuid4().hex, model.reply, call)
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)


def messages(request, an_id, reply, call):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    if call:
        block = {"type": "tool_use", "id": f"call_{an_id}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    message = {"id": f"msg_{an_id}", "type": "message", "role": "assistant", "model": request["model"]}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": USAGE}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": USAGE},
        {"type": "message_stop"},
    ]


def responses(_request, an_id, reply, call):
    item = {"type": "message", "id": f"msg_{an_id}", "role": "assistant"}
    item["content"] = [{"type": "output_text", "text": reply}]
    if call:
        namespace, _, name = call[0].rpartition("__")
        item = {"type": "function_call", "call_id": f"call_{an_id}", "namespace": namespace, "name": name}
        item["arguments"] = json.dumps(call[1])
    return [
        {"type": "response.created", "response": {"id": f"resp_{an_id}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{an_id}", "usage": USAGE | {"total_tokens": 15}}},
    ]
