CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
INSERT INTO cursorDiskKV VALUES ('composerData:7d1c2f0e-5b1a-4c55-9a43-0c6f3b1f8e21', '{
  "_v": 10, "composerId": "7d1c2f0e-5b1a-4c55-9a43-0c6f3b1f8e21", "createdAt": 1772442000000,
  "workspaceIdentifier": {"id": "0f3c", "uri": {"fsPath": "/home/user/shop", "scheme": "file"}},
  "fullConversationHeadersOnly": [{"bubbleId": "b1", "type": 1}, {"bubbleId": "b2", "type": 2}]}');
INSERT INTO cursorDiskKV VALUES ('bubbleId:7d1c2f0e-5b1a-4c55-9a43-0c6f3b1f8e21:b1', '{
  "_v": 3, "type": 1, "bubbleId": "b1", "requestId": "b0a4f6de-2f43-4b7e-8d0c-51c7f1f0a9d4",
  "createdAt": "2026-03-02T09:00:05.000Z", "text": "We decided to use SQLite for the local store."}');
INSERT INTO cursorDiskKV VALUES ('bubbleId:7d1c2f0e-5b1a-4c55-9a43-0c6f3b1f8e21:b2', '{
  "_v": 3, "type": 2, "bubbleId": "b2", "createdAt": "2026-03-02T09:00:08.000Z", "text": "Noted: SQLite it is."}');
