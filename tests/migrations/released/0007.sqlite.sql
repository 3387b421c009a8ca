BEGIN TRANSACTION;
CREATE TABLE _calls (
	neuron TEXT NOT NULL, 
	turn TEXT NOT NULL, 
	place INTEGER NOT NULL, 
	request TEXT NOT NULL, 
	request_id TEXT NOT NULL, 
	target TEXT NOT NULL, 
	outcome TEXT, 
	at BIGINT NOT NULL, follows_failure SMALLINT, 
	PRIMARY KEY (neuron, turn, place)
);
INSERT INTO "_calls" VALUES('depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying','64748462062e9db8e6a3b7f77970b160',1,'depot.store 1 {"item":"salt"}','64748462069c89555ba91faf7a024204.5ad28ef0536bfa0cbabd63f070826ef5','depot.shelf/salt','[["handled", "depot.stock", "{\"count\":1}", 1], "6474846206cc637ee87a1613e443df78", true]',1767225600010696,0);
CREATE TABLE _catch_ups (
	"key" TEXT NOT NULL, 
	position BIGINT, 
	PRIMARY KEY ("key")
);
CREATE TABLE _counters (
	name TEXT NOT NULL, 
	value BIGINT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "_counters" VALUES('membership',3);
INSERT INTO "_counters" VALUES('identity',245930084668234);
INSERT INTO "_counters" VALUES('clock_step',0);
INSERT INTO "_counters" VALUES('clock_behind',0);
INSERT INTO "_counters" VALUES('created_at',1798786069266923);
CREATE TABLE _dead (
	serial INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id TEXT NOT NULL, 
	target TEXT NOT NULL, 
	sender TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	alias TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	synapse_id TEXT NOT NULL, 
	source TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	ready_at BIGINT NOT NULL, 
	correlation_id TEXT NOT NULL, 
	causation_id TEXT, 
	actor TEXT, 
	depth INTEGER NOT NULL, 
	"key" TEXT, 
	original TEXT, 
	tries INTEGER NOT NULL, 
	crashes INTEGER NOT NULL, 
	last_error TEXT, 
	retry_at BIGINT
, told_neuron TEXT, replay_us BIGINT, is_monotonic SMALLINT, traceback TEXT);
INSERT INTO "_dead" VALUES(1,'6474846c8e3b0fa002e390f0485e2b0b','depot.shelf/a','add817c4e44c8a4c0b01fd6bd5bf','send','depot.fragile',1,'{}','6474846c8e3b0fa002e390f0485e2b0b','db.client/4c1029697ee358715d3a14a2add817c4.script',0,1767225611051953,1767225611051953,'6474846c8e3b0fa002e390f0485e2b0b',NULL,'4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,1,0,'ValueError: It broke.',1767225611053351,NULL,NULL,NULL,'Traceback (most recent call last):
  File "depot.py", line 70, in lift
    raise ValueError("It broke.")
ValueError: It broke.');
CREATE TABLE _declared_connections (
	connection_id TEXT NOT NULL, 
	source TEXT NOT NULL, 
	alias TEXT NOT NULL, 
	target TEXT NOT NULL, 
	transform TEXT, 
	module TEXT NOT NULL, 
	PRIMARY KEY (connection_id)
);
CREATE TABLE _declared_types (
	type TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	contract TEXT NOT NULL, 
	PRIMARY KEY (type)
);
INSERT INTO "_declared_types" VALUES('db.synapse-graph','dev','{"private": false, "handles": {"db.connect": "db.connected", "db.connection-expiry": null, "db.disconnect": "db.disconnected", "db.workspace.member-removed": null}, "broadcasts": {"db.workspace.member-removed": "main"}, "capabilities": [], "emits": ["db.disconnected"], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('db.client','dev','{"private": true, "handles": {}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('db.workspace','dev','{"private": false, "handles": {"db.workspace.member-added": null, "db.workspace.member-removed": null, "db.workspace.read-membership": "db.workspace.membership", "db.workspace.role-changed": null}, "broadcasts": {}, "capabilities": [], "emits": ["db.workspace.member-added", "db.workspace.member-removed", "db.workspace.role-changed"], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('db.execution','dev','{"private": true, "handles": {"db.execution.admit": null, "db.execution.alarm": null, "db.execution.cancel": "db.execution.snapshot", "db.execution.ended": null, "db.execution.launch": "db.execution.snapshot", "db.execution.progress": null, "db.execution.read": "db.execution.snapshot", "db.execution.read-operations": "db.execution.operations", "db.execution.resolve-operation": "db.execution.snapshot", "db.execution.retry": "db.execution.snapshot", "db.execution.revoke": null, "db.execution.start": "db.execution.snapshot", "db.execution.unblock": "db.execution.snapshot", "db.execution.watch": null, "db.execution.withdraw": null, "db.restored": null}, "broadcasts": {}, "capabilities": [], "emits": ["db.execution.terminal", "db.execution.waiting"], "sends": ["db.execution.ended", "db.execution.enlist", "db.execution.enqueue", "db.execution.retry", "db.execution.terminal", "db.execution.waiting", "db.execution.watch", "db.execution.withdraw"], "calls": []}');
INSERT INTO "_declared_types" VALUES('db.execution.roster','dev','{"private": false, "handles": {"db.execution.enlist": null, "db.execution.sweep": null, "db.workspace.member-removed": null}, "broadcasts": {"db.workspace.member-removed": "main"}, "capabilities": [], "emits": [], "sends": ["db.execution.revoke"], "calls": []}');
INSERT INTO "_declared_types" VALUES('db.execution.worker','dev','{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
INSERT INTO "_declared_types" VALUES('sensors.publisher','dev','{"private": false, "handles": {}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('sensors.device','dev','{"private": false, "handles": {"sensors.check-silence": null, "sensors.frames": null, "sensors.handle-frames": "sensors.frames-handled", "sensors.imported-templates": null, "sensors.lease-ended": null, "sensors.readings": null, "sensors.retag": null, "sensors.take-masking-step": "sensors.masking-step"}, "broadcasts": {}, "capabilities": [], "emits": ["sensors.offline", "sensors.online", "sensors.readings"], "sends": ["sensors.presence"], "calls": []}');
INSERT INTO "_declared_types" VALUES('sensors.registry','dev','{"private": false, "handles": {"sensors.assign-ids": "sensors.ids-assigned", "sensors.freed-earlier": null, "sensors.imported-lease": null, "sensors.lease-ended": null, "sensors.presence": null, "sensors.release-ids": "sensors.ids-released"}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["sensors.lease-ended"], "calls": []}');
INSERT INTO "_declared_types" VALUES('sensors.transport','dev','{"private": false, "handles": {"sensors.recall-notes": "sensors.transport-notes", "sensors.transport-notes": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('time.schedule','dev','{"private": true, "handles": {"time.arm-schedule": "time.schedule-armed", "time.cancel-schedule": "time.schedule-cancelled", "time.due": null}, "broadcasts": {}, "capabilities": [], "emits": ["time.schedule-armed", "time.schedule-cancelled", "time.schedule-tick"], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('time.timer','dev','{"private": true, "handles": {"time.cancel-timer": "time.timer-cancelled", "time.due": null, "time.start-timer": "time.timer-scheduled"}, "broadcasts": {}, "capabilities": [], "emits": ["time.timer-cancelled", "time.timer-elapsed", "time.timer-scheduled"], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('ui.button','dev','{"private": true, "handles": {"ui.button-clicked": "ui.button-activated", "ui.copy-element": "ui.element-changed", "ui.fill-element": "ui.element-changed", "ui.offer-buttons": "ui.buttons-offered"}, "broadcasts": {}, "capabilities": [], "emits": ["ui.button-activated", "ui.element-changed"], "sends": ["db.connect", "db.disconnect", "ui.fill-element"], "calls": []}');
INSERT INTO "_declared_types" VALUES('ui.chart','dev','{"private": true, "handles": {"ui.chart-point": null, "ui.configure-chart": "ui.element-changed", "ui.copy-element": "ui.element-changed", "ui.fill-element": "ui.element-changed"}, "broadcasts": {}, "capabilities": [], "emits": ["ui.element-changed"], "sends": ["ui.fill-element"], "calls": []}');
INSERT INTO "_declared_types" VALUES('ui.diagram','dev','{"private": true, "handles": {"ui.configure-diagram": "ui.element-changed", "ui.copy-element": "ui.element-changed", "ui.edge": null, "ui.fill-element": "ui.element-changed", "ui.node": null}, "broadcasts": {}, "capabilities": [], "emits": ["ui.element-changed"], "sends": ["ui.fill-element"], "calls": []}');
INSERT INTO "_declared_types" VALUES('ui.surface','dev','{"private": true, "handles": {"ui.close-surface": "ui.surface-closed", "ui.control-activated": null, "ui.edit-surface": "ui.surface-opened", "ui.element-changed": null, "ui.note": null, "ui.open-surface": "ui.surface-opened", "ui.publish-surface": "ui.surface-opened", "ui.show-copy": "ui.surface-opened", "ui.timer-card": null}, "broadcasts": {}, "capabilities": [], "emits": ["ui.control-activated", "ui.element-changed", "ui.surface-closed", "ui.surface-opened"], "sends": ["db.connect", "db.disconnect", "ui.copy-element", "ui.show-copy"], "calls": []}');
INSERT INTO "_declared_types" VALUES('db.webhook.endpoint','dev','{"private": false, "handles": {}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('db.webhook','dev','{"private": false, "handles": {"db.webhook.deliver": "db.webhook.receipt", "db.webhook.forget": null, "db.webhook.subscribe": "db.webhook.subscribed", "db.webhook.unsubscribe": "db.webhook.unsubscribed"}, "broadcasts": {}, "capabilities": [], "emits": ["db.webhook.delivery-accepted", "db.webhook.delivery-conflict", "db.webhook.delivery-duplicate"], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('depot.shelf','dev','{"private": false, "handles": {"depot.fragile": null, "depot.note": null, "depot.store": "depot.stock", "sensors.readings": null, "time.schedule-tick": null, "time.timer-elapsed": null}, "broadcasts": {}, "capabilities": ["mend", "plan", "read_notes"], "emits": [], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('depot.clerk','dev','{"private": true, "handles": {"depot.reorder": null}, "broadcasts": {}, "capabilities": ["delegate"], "emits": [], "sends": ["depot.reorder", "depot.store"], "calls": []}');
INSERT INTO "_declared_types" VALUES('depot.ship','dev','{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
INSERT INTO "_declared_types" VALUES('ai.model','dev','{"private": true, "handles": {"ai.generate": "ai.generated"}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('ai.assistant','dev','{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
INSERT INTO "_declared_types" VALUES('behavior','dev','{"private": false, "handles": {"behavior.activate": "behavior.revision-changed", "behavior.decide": "behavior.revision-changed", "behavior.propose": "behavior.revision-changed", "behavior.read-active": "behavior.active", "behavior.review": "behavior.reviewed", "behavior.revoke": "behavior.revision-changed", "behavior.roll-back": "behavior.revision-changed", "behavior.track": null}, "broadcasts": {}, "capabilities": [], "emits": ["behavior.revision-changed"], "sends": ["db.connect", "db.disconnect", "db.execution.cancel", "db.mcp.list-providers"], "calls": []}');
INSERT INTO "_declared_types" VALUES('behavior.runner','dev','{"private": true, "handles": {"behavior.consent": "behavior.consented", "behavior.ran.finished": null, "behavior.read-consent": "behavior.consented", "behavior.run": "behavior.run-started"}, "broadcasts": {}, "capabilities": [], "emits": ["behavior.ran"], "sends": ["behavior.read-active", "behavior.review", "behavior.track", "db.execution.launch", "db.execution.read"], "calls": []}');
INSERT INTO "_declared_types" VALUES('behavior.script','dev','{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
INSERT INTO "_declared_types" VALUES('chat','dev','{"private": true, "handles": {"chat.bind-responder": "chat.responder-bound", "chat.cancel-turn": "chat.turn-lifecycle", "chat.delete-messages": "chat.messages-deleted", "chat.read-transcript-request": "chat.transcript-read", "chat.read-turn": "chat.turn-read", "chat.report-action": null, "chat.send-message": "chat.turn-accepted", "chat.show-cards": "chat.cards-shown", "chat.watch-execution": null, "db.execution.terminal": null, "db.execution.waiting": null, "ui.button-activated": null, "ui.note": null, "ui.timer-card": null}, "broadcasts": {}, "capabilities": [], "emits": ["chat.messages-deleted", "chat.noted", "chat.responded", "chat.turn-lifecycle", "chat.user-messaged"], "sends": ["db.connect", "db.disconnect", "db.execution.cancel", "db.execution.read", "db.execution.start", "db.execution.unblock", "ui.offer-buttons"], "calls": []}');
INSERT INTO "_declared_types" VALUES('memory','dev','{"private": true, "handles": {"memory.reindex": "memory.reindex-started", "memory.reindex-step": null, "memory.remove-vector": "memory.vector-removed", "memory.search-vector": "memory.vector-matches", "memory.store-vector": "memory.vector-stored", "memory.store-vectors": "memory.vectors-stored"}, "broadcasts": {}, "capabilities": [], "emits": ["memory.reindexed"], "sends": [], "calls": []}');
CREATE TABLE _delayed (
	serial INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id TEXT NOT NULL, 
	target TEXT NOT NULL, 
	sender TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	alias TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	synapse_id TEXT NOT NULL, 
	source TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	ready_at BIGINT NOT NULL, 
	correlation_id TEXT NOT NULL, 
	causation_id TEXT, 
	actor TEXT, 
	depth INTEGER NOT NULL, 
	"key" TEXT, 
	original TEXT, 
	tries INTEGER NOT NULL, 
	crashes INTEGER NOT NULL, 
	last_error TEXT, 
	retry_at BIGINT
, told_neuron TEXT, replay_us BIGINT, is_monotonic SMALLINT);
INSERT INTO "_delayed" VALUES(4,'6474846c89554f7bcda8056c3d15eef7','db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2','alarm:next','alarm','db.execution.alarm',1,'{"due_at":"2026-01-31T00:00:11.030727Z"}','6474846c89554f7bcda8056c3d15eef7','db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2',0,1767225611031892,1769817611030727,'6474846c87f283f2c7a2bfb4e4e301cf','6474846c890c7b42534097cabaf3897a',NULL,1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,0);
INSERT INTO "_delayed" VALUES(5,'6474846c8dc02b30e5eeac76148b2758','depot.shelf/a','depot.shelf/a','send','depot.note',1,'{"text":"delayed"}','6474846c8dc02b30e5eeac76148b2758','depot.shelf/a',3,1767225611049986,1767232811049986,'6474846c8d63acf71a92a0d3ae36b56f','6474846c8d63acf71a92a0d3ae36b56f','4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,1);
INSERT INTO "_delayed" VALUES(6,'6474846c8dc02d7a09e469e6ec62b2c8','depot.shelf/a','alarm:audit','alarm','depot.note',1,'{"text":"alarm"}','6474846c8dc02d7a09e469e6ec62b2c8','depot.shelf/a',0,1767225611049986,1767229211049986,'6474846c8d63acf71a92a0d3ae36b56f','6474846c8d63acf71a92a0d3ae36b56f','4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,1);
INSERT INTO "_delayed" VALUES(7,'6474846c902f9d3496fd35d0adf20806','time.timer/4c1029697ee358715d3a14a2add817c4.tea','alarm:due','alarm','time.due',1,'{"generation":1}','6474846c902f9d3496fd35d0adf20806','time.timer/4c1029697ee358715d3a14a2add817c4.tea',0,1767225611059961,1767231011059103,'6474846c8ff9e4c1d7a12e1bbcfcfe61','6474846c8ff9e4c1d7a12e1bbcfcfe61','4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,1);
INSERT INTO "_delayed" VALUES(8,'6474846c91882fb8eabca8d0b341facd','time.schedule/4c1029697ee358715d3a14a2add817c4.daily','alarm:due','alarm','time.due',1,'{"generation":1}','6474846c91882fb8eabca8d0b341facd','time.schedule/4c1029697ee358715d3a14a2add817c4.daily',0,1767225611065474,1767312011064753,'6474846c915b024db452d8d9312e0d66','6474846c915b024db452d8d9312e0d66','4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,1);
INSERT INTO "_delayed" VALUES(9,'6474846c92ee719c0febd845d0dfae43','sensors.device/42','alarm:silence','alarm','sensors.check-silence',1,'{"due_at":"2026-01-01T00:05:11.069000Z"}','6474846c92ee719c0febd845d0dfae43','sensors.device/42',0,1767225611071207,1767225911069000,'6474846c927f168e4744c4d98344bab6','6474846c927f168e4744c4d98344bab6',NULL,1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,0);
CREATE TABLE _deliveries (
	serial INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id TEXT NOT NULL, 
	target TEXT NOT NULL, 
	sender TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	alias TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	synapse_id TEXT NOT NULL, 
	source TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	ready_at BIGINT NOT NULL, 
	correlation_id TEXT NOT NULL, 
	causation_id TEXT, 
	actor TEXT, 
	depth INTEGER NOT NULL, 
	"key" TEXT, 
	original TEXT, 
	tries INTEGER NOT NULL, 
	crashes INTEGER NOT NULL, 
	last_error TEXT, 
	retry_at BIGINT
, told_neuron TEXT, replay_us BIGINT, is_monotonic SMALLINT);
INSERT INTO "_deliveries" VALUES(2,'64748462062e9db8e6a3b7f77970b160','depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying','9790033dce655885c95f197468a1','send','depot.reorder',1,'{"shelf":"salt"}','64748462062e9db8e6a3b7f77970b160','db.client/fdee430d40bd57deeac186cd9790033d.script',0,1767225600008938,1767225600008938,'64748462062e9db8e6a3b7f77970b160',NULL,'fdee430d40bd57deeac186cd9790033d',1,NULL,NULL,0,0,NULL,1767236400012319,NULL,NULL,NULL);
INSERT INTO "_deliveries" VALUES(6,'6474846b8efbf48223a7711a81332876','depot.clerk/fdee430d40bd57deeac186cd9790033d.told','depot.shelf/rice','reply','depot.stock',1,'{"count":1}','6474846b8efbf48223a7711a81332876','depot.shelf/rice',1,1767225610006463,1767225610006463,'6474846204c1b4dda0f3b97ae276f6c7','6474846205648f7242485e3a0a5d2f34','fdee430d40bd57deeac186cd9790033d',2,NULL,'depot.store 1 {"item":"rice"}',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "_deliveries" VALUES(7,'6474846b8efbf184c17c627923c6612f','depot.clerk/fdee430d40bd57deeac186cd9790033d.told','depot.shelf/rice','failure','db.route-outcome',1,'{"delivery":"647484620564867a7c65c1e582e2e662","alias":"depot.reorder","receiver":"depot.shelf/rice","kind":"refused","code":"unhandled","reason":"depot.shelf has no handler for ''depot.reorder''.","fix":"Did you mean depot.store? Choose from: depot.fragile, depot.note, depot.store, sensors.readings, time.schedule-tick, time.timer-elapsed."}','6474846b8efbf184c17c627923c6612f','depot.shelf/rice',0,1767225610006463,1767225610006463,'6474846204c1b4dda0f3b97ae276f6c7','647484620564867a7c65c1e582e2e662','fdee430d40bd57deeac186cd9790033d',2,NULL,'depot.reorder 1 {"shelf":"rice"}',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "_deliveries" VALUES(30,'6474846c8eca6128408bd30435b4221e','depot.shelf/paused','add817c4e44c8a4c0b01fd6bd5bf','send','depot.note',1,'{"text":"one"}','6474846c8eca6128408bd30435b4221e','db.client/4c1029697ee358715d3a14a2add817c4.script',0,1767225611054247,1767225611054247,'6474846c8eca6128408bd30435b4221e',NULL,'4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "_deliveries" VALUES(31,'6474846c8eca7468864a7a50b48d73f1','depot.shelf/paused','add817c4e44c8a4c0b01fd6bd5bf','send','depot.note',1,'{"text":"two"}','6474846c8eca7468864a7a50b48d73f1','db.client/4c1029697ee358715d3a14a2add817c4.script',0,1767225611054247,1767225611054247,'6474846c8eca7468864a7a50b48d73f1',NULL,'4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "_deliveries" VALUES(32,'6474846c8eca73c4cfc6e62585940927','depot.shelf/paused','add817c4e44c8a4c0b01fd6bd5bf','send','depot.note',1,'{"text":"three"}','6474846c8eca73c4cfc6e62585940927','db.client/4c1029697ee358715d3a14a2add817c4.script',0,1767225611054247,1767225611054247,'6474846c8eca73c4cfc6e62585940927',NULL,'4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE _entries (
	position INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	neuron TEXT NOT NULL, 
	direction SMALLINT NOT NULL, 
	sequence BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	alias TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	peer TEXT, 
	synapse_id TEXT NOT NULL, 
	correlation_id TEXT NOT NULL, 
	causation_id TEXT, 
	actor TEXT, 
	outcome TEXT, 
	error TEXT, 
	body TEXT NOT NULL
, duration BIGINT, context TEXT, undo TEXT);
INSERT INTO "_entries" VALUES(1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told',0,1,1767225600005704,'db.capability-requested',1,'db.client/fdee430d40bd57deeac186cd9790033d.script','6474846204c1b4dda0f3b97ae276f6c7','6474846204c1b4dda0f3b97ae276f6c7',NULL,'fdee430d40bd57deeac186cd9790033d','handled',NULL,'{"method":"delegate","arguments":{"shelf":"rice"}}',0,'["ask","",0,1,2599,0,0,0,2,{"delays":{"0":10000000,"1":10000000}}]','=');
INSERT INTO "_entries" VALUES(2,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told',1,1,1767225600005704,'depot.store',1,'depot.shelf/rice','6474846205648f7242485e3a0a5d2f34','6474846204c1b4dda0f3b97ae276f6c7','6474846204c1b4dda0f3b97ae276f6c7','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"item":"rice"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(3,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told',1,2,1767225600005704,'depot.reorder',1,'depot.shelf/rice','647484620564867a7c65c1e582e2e662','6474846204c1b4dda0f3b97ae276f6c7','6474846204c1b4dda0f3b97ae276f6c7','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"shelf":"rice"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(4,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told',1,3,1767225600005704,'db.capability-completed',1,'db.client/fdee430d40bd57deeac186cd9790033d.script','6474846205648d47c8a70639eb1167b3','6474846204c1b4dda0f3b97ae276f6c7','6474846204c1b4dda0f3b97ae276f6c7','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"request":"6474846204c1b4dda0f3b97ae276f6c7","result":null}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(5,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told',0,2,1767225600007648,'db.pause',1,'db.client/fdee430d40bd57deeac186cd9790033d.script','6474846205dda732bb9476518aa5dc70','6474846205dda732bb9476518aa5dc70',NULL,'fdee430d40bd57deeac186cd9790033d','handled',NULL,'{}',NULL,NULL,'');
INSERT INTO "_entries" VALUES(6,'depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying',1,1,1767225600010696,'depot.store',1,'depot.shelf/salt','64748462069c89555ba91faf7a024204','64748462062e9db8e6a3b7f77970b160','64748462062e9db8e6a3b7f77970b160','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"item":"salt"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(7,'depot.shelf/salt',0,1,1767225600011462,'depot.store',1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying','64748462069c89555ba91faf7a024204','64748462062e9db8e6a3b7f77970b160','64748462062e9db8e6a3b7f77970b160','fdee430d40bd57deeac186cd9790033d','handled',NULL,'{"item":"salt"}',0,'["call",".5ad28ef0536bfa0cbabd63f070826ef5",1,2,766,0,0,0,0,{}]','{"counts":[0,0,{"salt":"="}]}
=');
INSERT INTO "_entries" VALUES(8,'depot.shelf/salt',1,1,1767225600011462,'depot.stock',1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying','6474846206cc637ee87a1613e443df78','64748462062e9db8e6a3b7f77970b160','64748462069c89555ba91faf7a024204','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"count":1}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(9,'depot.shelf/rice',0,1,1767225610006463,'depot.store',1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told','6474846205648f7242485e3a0a5d2f34','6474846204c1b4dda0f3b97ae276f6c7','6474846204c1b4dda0f3b97ae276f6c7','fdee430d40bd57deeac186cd9790033d','handled',NULL,'{"item":"rice"}',0,'["send","",1,1,755,10000004,0,0,0,{}]','{"counts":[0,0,{"rice":"="}]}
=');
INSERT INTO "_entries" VALUES(10,'depot.shelf/rice',1,1,1767225610006463,'depot.stock',1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told','6474846b8efbf48223a7711a81332876','6474846204c1b4dda0f3b97ae276f6c7','6474846205648f7242485e3a0a5d2f34','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"count":1}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(11,'depot.shelf/rice',0,2,1767225610006463,'depot.reorder',1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told','647484620564867a7c65c1e582e2e662','6474846204c1b4dda0f3b97ae276f6c7','6474846204c1b4dda0f3b97ae276f6c7','fdee430d40bd57deeac186cd9790033d','refused','{"delivery":"647484620564867a7c65c1e582e2e662","alias":"depot.reorder","receiver":"depot.shelf/rice","kind":"refused","code":"unhandled","reason":"depot.shelf has no handler for ''depot.reorder''.","fix":"Did you mean depot.store? Choose from: depot.fragile, depot.note, depot.store, sensors.readings, time.schedule-tick, time.timer-elapsed."}','{"shelf":"rice"}',NULL,'["send","",2,1,755,10000004,0,1,0,{}]','');
INSERT INTO "_entries" VALUES(12,'ui.chart/4c1029697ee358715d3a14a2add817c4.sales',0,1,1767225611015145,'ui.chart-point',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c84e21941ff6057a277b5b423','6474846c84e21941ff6057a277b5b423',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"series":"","label":"May","value":3.0}',0,'["send","",0,1,1474,0,0,0,1,{}]','=');
INSERT INTO "_entries" VALUES(13,'ui.chart/4c1029697ee358715d3a14a2add817c4.sales',1,1,1767225611015145,'ui.element-changed',1,NULL,'6474846c853e9fb988561712e8e5216a','6474846c84e21941ff6057a277b5b423','6474846c84e21941ff6057a277b5b423','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"element":"ui.chart/4c1029697ee358715d3a14a2add817c4.sales","revision":1}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(14,'ui.button/4c1029697ee358715d3a14a2add817c4.choice',1,1,1767225611015552,'db.connect',1,'db.synapse-graph/main','6474846c855809a1cf6a659eb4862b21','6474846c8502dc0ef178a1bb6eeca1a4','6474846c8502dc0ef178a1bb6eeca1a4','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"connection_id":"ui.button 87f3fc9bbc0891b98676","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer."}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(15,'db.synapse-graph/main',0,1,1767225611017558,'db.connect',1,'ui.button/4c1029697ee358715d3a14a2add817c4.choice','6474846c855809a1cf6a659eb4862b21','6474846c8502dc0ef178a1bb6eeca1a4','6474846c8502dc0ef178a1bb6eeca1a4','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"connection_id":"ui.button 87f3fc9bbc0891b98676","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer."}',0,'["call",".b8033c653c83e0ac9c4c8b6a0cf6d080",1,2,2006,0,0,0,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','{"connections":[0,0,{"4c1029697ee358715d3a14a2add817c4 ui.button 87f3fc9bbc0891b98676":"="}]}
');
INSERT INTO "_entries" VALUES(16,'db.synapse-graph/main',1,1,1767225611017558,'db.connected',1,'ui.button/4c1029697ee358715d3a14a2add817c4.choice','6474846c85d564f6259f4329e6f4590b','6474846c8502dc0ef178a1bb6eeca1a4','6474846c855809a1cf6a659eb4862b21','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"connection_id":"ui.button 87f3fc9bbc0891b98676","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer.","warnings":[],"scope":"private"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(17,'ui.button/4c1029697ee358715d3a14a2add817c4.choice',0,1,1767225611018595,'ui.offer-buttons',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8502dc0ef178a1bb6eeca1a4','6474846c8502dc0ef178a1bb6eeca1a4',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"buttons":[{"button_id":"yes","label":"Yes","action":"agreed","expires_at":null}],"text":"","repeatable":false,"target":"chat/main","transform":null,"offer_id":"go"}',3042,'["ask","",0,1,4405,0,0,1,1,{"calls":{"1":["6474846c855809a1cf6a659eb4862b21","6474846c85d564f6259f4329e6f4590b","handled",1,3042]}}]','=');
INSERT INTO "_entries" VALUES(18,'ui.button/4c1029697ee358715d3a14a2add817c4.choice',0,2,1767225611018595,'db.connected',1,'db.synapse-graph/main','6474846c85d564f6259f4329e6f4590b','6474846c8502dc0ef178a1bb6eeca1a4','6474846c855809a1cf6a659eb4862b21','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"connection_id":"ui.button 87f3fc9bbc0891b98676","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer.","warnings":[],"scope":"private"}',NULL,NULL,'');
INSERT INTO "_entries" VALUES(19,'ui.button/4c1029697ee358715d3a14a2add817c4.choice',1,2,1767225611018595,'ui.element-changed',1,NULL,'6474846c8616312ebad640fb19488dec','6474846c8502dc0ef178a1bb6eeca1a4','6474846c8502dc0ef178a1bb6eeca1a4','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"element":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","revision":1}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(20,'ui.button/4c1029697ee358715d3a14a2add817c4.choice',1,3,1767225611018595,'ui.buttons-offered',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c86163af1d9b8a714e61a441c','6474846c8502dc0ef178a1bb6eeca1a4','6474846c8502dc0ef178a1bb6eeca1a4','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"button":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","offer_id":"go"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(21,'memory/4c1029697ee358715d3a14a2add817c4.main',0,1,1767225611020835,'memory.store-vector',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c867bf2ca6308795f4a02b853','6474846c867bf2ca6308795f4a02b853',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"namespace":"main","key":"tea","text":"green tea is on the top shelf","metadata":{},"payload":null}',14,'["ask","",0,1,611,0,0,0,0,{}]','?
');
INSERT INTO "_entries" VALUES(22,'memory/4c1029697ee358715d3a14a2add817c4.main',1,1,1767225611020835,'memory.vector-stored',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c86a239c650f244556f25e2a2','6474846c867bf2ca6308795f4a02b853','6474846c867bf2ca6308795f4a02b853','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"namespace":"main","key":"tea"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(23,'memory/4c1029697ee358715d3a14a2add817c4.main',0,2,1767225611024868,'memory.store-vector',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c86da82b876e962c290096ac4','6474846c86da82b876e962c290096ac4',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"namespace":"main","key":"van","text":"the van needs new tyres","metadata":{},"payload":null}',5,'["ask","",0,1,3131,0,0,1,0,{}]','?
');
INSERT INTO "_entries" VALUES(24,'memory/4c1029697ee358715d3a14a2add817c4.main',1,2,1767225611024868,'memory.vector-stored',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c879e4345e9bb17bca3f2c9bf','6474846c86da82b876e962c290096ac4','6474846c86da82b876e962c290096ac4','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"namespace":"main","key":"van"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(25,'chat/4c1029697ee358715d3a14a2add817c4.main',0,1,1767225611027134,'chat.send-message',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c87f283f2c7a2bfb4e4e301cf','6474846c87f283f2c7a2bfb4e4e301cf',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"Hello"}',0,'["ask","",0,1,917,0,0,0,4,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','{"messages":[0,0,{"1":"="}],"turns":[0,0,{"a55a65fcdab04d15917c196731b10fb2":"="}]}
=');
INSERT INTO "_entries" VALUES(26,'chat/4c1029697ee358715d3a14a2add817c4.main',1,1,1767225611027134,'chat.user-messaged',1,NULL,'6474846c882be7a18d723104f77383c1','6474846c87f283f2c7a2bfb4e4e301cf','6474846c87f283f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","sequence":1,"turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","idempotency_key":null}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(27,'chat/4c1029697ee358715d3a14a2add817c4.main',1,2,1767225611027134,'chat.turn-lifecycle',1,NULL,'6474846c882be857dd84f39e71545a13','6474846c87f283f2c7a2bfb4e4e301cf','6474846c87f283f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"pending","detail":null,"execution_id":null}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(28,'chat/4c1029697ee358715d3a14a2add817c4.main',1,3,1767225611027134,'db.execution.start',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2','6474846c882bece10ff18e0242af9fc3','6474846c87f283f2c7a2bfb4e4e301cf','6474846c87f283f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"worker":"ai.assistant","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026217Z"},"policy":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","notices":["waiting","terminal"],"retry_of":null,"priority":0,"goal_version":null}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(29,'chat/4c1029697ee358715d3a14a2add817c4.main',1,4,1767225611027134,'chat.turn-lifecycle',1,NULL,'6474846c882beea78c778ea6eb2083e6','6474846c87f283f2c7a2bfb4e4e301cf','6474846c87f283f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"running","detail":null,"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(30,'chat/4c1029697ee358715d3a14a2add817c4.main',1,5,1767225611027134,'chat.turn-accepted',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c882beb8317e0aa3c03983ca8','6474846c87f283f2c7a2bfb4e4e301cf','6474846c87f283f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"running"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(31,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2',0,1,1767225611028886,'db.execution.start',1,'chat/4c1029697ee358715d3a14a2add817c4.main','6474846c882bece10ff18e0242af9fc3','6474846c87f283f2c7a2bfb4e4e301cf','6474846c87f283f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"worker":"ai.assistant","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026217Z"},"policy":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","notices":["waiting","terminal"],"retry_of":null,"priority":0,"goal_version":null}',0,'["send","",3,1,1752,0,0,0,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]},"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T00:00:18.528886Z\"}",null,1767225618528886,7500000]}}]','=');
INSERT INTO "_entries" VALUES(32,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2',1,1,1767225611028886,'db.execution.snapshot',1,'chat/4c1029697ee358715d3a14a2add817c4.main','6474846c88996004a0116be5ab0c1681','6474846c87f283f2c7a2bfb4e4e301cf','6474846c882bece10ff18e0242af9fc3','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026217Z"},"worker":"ai.assistant","policy":{"maximum_attempts":16,"retry_delay":0.2,"deadline":null},"state":"running","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.027134Z","updated_at":"2026-01-01T00:00:11.027134Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(33,'chat/4c1029697ee358715d3a14a2add817c4.main',0,2,1767225611029140,'db.execution.snapshot',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2','6474846c88996004a0116be5ab0c1681','6474846c87f283f2c7a2bfb4e4e301cf','6474846c882bece10ff18e0242af9fc3','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026217Z"},"worker":"ai.assistant","policy":{"maximum_attempts":16,"retry_delay":0.2,"deadline":null},"state":"running","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.027134Z","updated_at":"2026-01-01T00:00:11.027134Z"}',NULL,'["reply","",1,2,254,0,0,5,0,{"key":null,"original":"db.execution.start 1 {\"worker\":\"ai.assistant\",\"goal\":{\"chat\":\"chat/4c1029697ee358715d3a14a2add817c4.main\",\"turn_id\":\"a55a65fcdab04d15917c196731b10fb2\",\"text\":\"Hello\",\"history\":[],\"at\":\"2026-01-01T00:00:11.026217Z\"},\"policy\":null,\"origin\":\"chat/4c1029697ee358715d3a14a2add817c4.main\",\"notices\":[\"waiting\",\"terminal\"],\"retry_of\":null,\"priority\":0,\"goal_version\":null}","is_replayed":false}]','');
INSERT INTO "_entries" VALUES(34,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2',0,2,1767225611029140,'db.execution.progress',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2','6474846c889a0d3f7e5b1e7f9ca5499d','6474846c87f283f2c7a2bfb4e4e301cf',NULL,NULL,'handled',NULL,'{"operations":{}}',0,'["post","",0,1,244,0,0,1,0,{}]','?
~0 403 1 1404 405 4 7134813 81 38 },"began_at":null,"has_streamed":true,1184 61 1 01246 17 3 tru1267 252 0 ');
INSERT INTO "_entries" VALUES(35,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2',0,3,1767225611030723,'db.execution.progress',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2','6474846c890c23e755485822de1b372a','6474846c87f283f2c7a2bfb4e4e301cf',NULL,NULL,'handled',NULL,'{"operations":{"step 1":"completed"}}',0,'["post","",0,1,1,0,0,1,0,{}]','?
~0 403 1 2404 404 5 28896813 81 59 "operation:step 1":{"kind":"call","status":"running","since784 24 171 29140Z","due_at":null,"seconds":null,"blocker":null,"ticket":"f8945549a83c.2","is_safe":true,"tries":0,"value":null,"is_optional":false,"is_claimed":true,"returns":null}},896 43 1 0940 17 1 0960 35 1 1996 17 4 fals1016 252 0 ');
INSERT INTO "_entries" VALUES(36,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2',0,4,1767225611031892,'db.execution.progress',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2','6474846c890c7b42534097cabaf3897a','6474846c87f283f2c7a2bfb4e4e301cf',NULL,NULL,'handled',NULL,'{"operations":{"step 1":"completed"}}',0,'["post","",0,1,1165,0,0,1,2,{"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-31T00:00:11.030727Z\"}",null,1769817611030727,2591999998835]}}]','~0 383 21 running","revision":3406 36 1 1446 123 4 null597 28 39 ],"retry_of":null,"origin":"chat/4c102948 27 13 main","actor"848 137 1 2986 38 1 01025 143 1 31169 17 3 tru1190 95 18 01T00:00:18.5288861303 139 0 ');
INSERT INTO "_entries" VALUES(37,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2',1,2,1767225611031892,'db.execution.terminal',1,'chat/4c1029697ee358715d3a14a2add817c4.main','6474846c8955430e101fbcccded733e8','6474846c87f283f2c7a2bfb4e4e301cf','6474846c890c7b42534097cabaf3897a','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","name":"chat-a55a65fcdab04d15917c196731b10fb2","worker":"ai.assistant","state":"succeeded","revision":4,"result":{"text":"Noted.","cards":[]},"failure":null,"result_version":1}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(38,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2',1,3,1767225611031892,'db.execution.terminal',1,NULL,'6474846c8955438c9148624feac1c14f','6474846c87f283f2c7a2bfb4e4e301cf','6474846c890c7b42534097cabaf3897a','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","name":"chat-a55a65fcdab04d15917c196731b10fb2","worker":"ai.assistant","state":"succeeded","revision":4,"result":{"text":"Noted.","cards":[]},"failure":null,"result_version":1}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(39,'chat/4c1029697ee358715d3a14a2add817c4.main',0,3,1767225611032195,'db.execution.terminal',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2','6474846c8955430e101fbcccded733e8','6474846c87f283f2c7a2bfb4e4e301cf','6474846c890c7b42534097cabaf3897a','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","name":"chat-a55a65fcdab04d15917c196731b10fb2","worker":"ai.assistant","state":"succeeded","revision":4,"result":{"text":"Noted.","cards":[]},"failure":null,"result_version":1}',0,'["send","",2,1,303,0,0,5,2,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','{"messages":[0,1,{"2":"="}],"turns":[0,1,{"a55a65fcdab04d15917c196731b10fb2":"~0 56 7 running65 38 4 null104 160 0 "}]}
~0 34 60 1,"running":"a55a65fcdab04d15917c196731b10fb2","queued":[],"64 25 0 ');
INSERT INTO "_entries" VALUES(40,'chat/4c1029697ee358715d3a14a2add817c4.main',1,6,1767225611032195,'chat.responded',1,NULL,'6474846c896838b0cd9d2b7d247a8333','6474846c87f283f2c7a2bfb4e4e301cf','6474846c8955430e101fbcccded733e8','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","sequence":2,"turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Noted.","author":"ai.assistant","cards":[]}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(41,'chat/4c1029697ee358715d3a14a2add817c4.main',1,7,1767225611032195,'chat.turn-lifecycle',1,NULL,'6474846c896831491759edc372ae2244','6474846c87f283f2c7a2bfb4e4e301cf','6474846c8955430e101fbcccded733e8','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"completed","detail":null,"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(42,'chat/4c1029697ee358715d3a14a2add817c4.main',0,4,1767225611035015,'chat.read-turn',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c89e3b1526dab775ded65a627','6474846c89e3b1526dab775ded65a627',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"turn_id":"a55a65fcdab04d15917c196731b10fb2"}',0,'["ask","",0,1,843,0,0,7,0,{}]','');
INSERT INTO "_entries" VALUES(43,'chat/4c1029697ee358715d3a14a2add817c4.main',1,8,1767225611035015,'chat.turn-read',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8a187e0051ef1922fe43c49e','6474846c89e3b1526dab775ded65a627','6474846c89e3b1526dab775ded65a627','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"completed","detail":null,"text":"Noted.","cards":[]}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(44,'behavior/idle',0,1,1767225611036803,'behavior.propose',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8a6155c20d66cb63789ee60d','6474846c8a6155c20d66cb63789ee60d',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"source":"1 + 1","manifest":{"description":"Does nothing.","input":{},"triggers":[],"fires":{},"emits":[],"tools":{},"run_by":"builder","cpu_seconds":5.0,"memory_mib":64}}',7,'["ask","",0,1,621,0,0,0,1,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','{"texts":[0,0,{"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551":"="}]}
=');
INSERT INTO "_entries" VALUES(45,'behavior/idle',1,1,1767225611036803,'behavior.revision-changed',1,NULL,'6474846c8a883eecff7b118e820865d6','6474846c8a6155c20d66cb63789ee60d','6474846c8a6155c20d66cb63789ee60d','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"behavior":"idle","revision":"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551","status":"proposed","active":null}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(46,'behavior/idle',1,2,1767225611036803,'behavior.revision-changed',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8a8834d21beb37117d41e602','6474846c8a6155c20d66cb63789ee60d','6474846c8a6155c20d66cb63789ee60d','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"behavior":"idle","revision":"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551","status":"proposed","active":null}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(49,'depot.shelf/busy',0,3,1767225611039754,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b01b5528c25166a1ff39849','6474846c8b01b5528c25166a1ff39849',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}',0,'["send","",0,1,1007,0,0,0,0,{}]','{"notes":[0,2,{"2":"="}]}
');
INSERT INTO "_entries" VALUES(50,'depot.shelf/busy',0,4,1767225611039754,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b01b8a5ec188efbd080e66e','6474846c8b01b8a5ec188efbd080e66e',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}',0,'["send","",0,1,1007,0,0,0,0,{}]','{"notes":[0,3,{"3":"="}]}
');
INSERT INTO "_entries" VALUES(51,'depot.shelf/busy',0,5,1767225611039754,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b01bccaf6be1f723405095c','6474846c8b01bccaf6be1f723405095c',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}',0,'["send","",0,1,1007,0,0,0,0,{}]','{"notes":[0,4,{"4":"="}]}
');
INSERT INTO "_entries" VALUES(52,'depot.shelf/busy',0,6,1767225611039754,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b01b9668c1745a79a6a5f92','6474846c8b01b9668c1745a79a6a5f92',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}',0,'["send","",0,1,1007,0,0,0,0,{}]','{"notes":[0,5,{"5":"="}]}
');
INSERT INTO "_entries" VALUES(53,'depot.shelf/busy',0,7,1767225611039754,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b01b17771eacd0549a3e80e','6474846c8b01b17771eacd0549a3e80e',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}',0,'["send","",0,1,1007,0,0,0,0,{}]','{"notes":[0,6,{"6":"="}]}
');
INSERT INTO "_entries" VALUES(54,'depot.shelf/busy',0,8,1767225611039754,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b01b628cc45782198a6416d','6474846c8b01b628cc45782198a6416d',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}',0,'["send","",0,1,1007,0,0,0,0,{}]','{"notes":[0,7,{"7":"="}]}
');
INSERT INTO "_entries" VALUES(55,'depot.shelf/busy',0,9,1767225611039754,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b01b3df935ddd725129fb7c','6474846c8b01b3df935ddd725129fb7c',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}',0,'["send","",0,1,1007,0,0,0,0,{}]','{"notes":[0,8,{"8":"="}]}
');
INSERT INTO "_entries" VALUES(56,'depot.shelf/busy',0,10,1767225611039754,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b01b3072f1205544a5308cc','6474846c8b01b3072f1205544a5308cc',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}',0,'["send","",0,1,1007,0,0,0,0,{}]','{"notes":[0,9,{"9":"="}]}
');
INSERT INTO "_entries" VALUES(57,'depot.shelf/a',0,1,1767225611041181,'depot.store',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b296b0562121a45ffbc4d2b','6474846c8b296b0562121a45ffbc4d2b',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"item":"tea"}',0,'["ask","",0,1,1798,0,0,0,0,{"key":"first","original":null,"is_replayed":false}]','{"counts":[0,0,{"tea":"="}]}
=');
INSERT INTO "_entries" VALUES(58,'depot.shelf/a',1,1,1767225611041181,'depot.stock',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b99d0872fcd81b5d24bace4','6474846c8b296b0562121a45ffbc4d2b','6474846c8b296b0562121a45ffbc4d2b','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"count":1}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(59,'depot.shelf/a',0,2,1767225611045417,'depot.store',1,'db.client/fdee430d40bd57deeac186cd9790033d.script','6474846c8c086b33ceaba655025f7eb3','6474846c8c086b33ceaba655025f7eb3',NULL,'fdee430d40bd57deeac186cd9790033d','handled',NULL,'{"item":"tea"}',0,'["ask","",0,1,2461,0,0,1,0,{}]','{"counts":[0,1,{"tea":"=1"}]}
={"stored":1,"is_mended":false}');
INSERT INTO "_entries" VALUES(60,'depot.shelf/a',1,2,1767225611045417,'depot.stock',1,'db.client/fdee430d40bd57deeac186cd9790033d.script','6474846c8ca29adc16febaa011af923d','6474846c8c086b33ceaba655025f7eb3','6474846c8c086b33ceaba655025f7eb3','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"count":2}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(61,'depot.shelf/a',0,3,1767225611048949,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8d3d78f0b523ab380db150bc','6474846c8d3d78f0b523ab380db150bc',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"{\"id\":\"2648ee38e07405eb215663abc1f254b8\",\"expires_at\":null}"}',0,'["send","",0,1,1053,0,0,2,0,{}]','{"notes":[0,0,{"0":"="}]}
');
INSERT INTO "_entries" VALUES(62,'depot.shelf/a',0,4,1767225611049986,'db.capability-requested',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8d63acf71a92a0d3ae36b56f','6474846c8d63acf71a92a0d3ae36b56f',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"method":"plan","arguments":{}}',0,'["ask","",0,1,1479,0,0,2,1,{"alarms":{"alarm:audit":["depot.note",1,"{\"text\":\"alarm\"}","4c1029697ee358715d3a14a2add817c4",1767229211049986,3600000000]},"delays":{"0":7200000000}}]','');
INSERT INTO "_entries" VALUES(63,'depot.shelf/a',1,3,1767225611049986,'depot.note',1,'depot.shelf/a','6474846c8dc02b30e5eeac76148b2758','6474846c8d63acf71a92a0d3ae36b56f','6474846c8d63acf71a92a0d3ae36b56f','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"text":"delayed"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(64,'depot.shelf/a',1,4,1767225611049986,'db.capability-completed',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8dc028a6d450fe4aec4f217b','6474846c8d63acf71a92a0d3ae36b56f','6474846c8d63acf71a92a0d3ae36b56f','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"request":"6474846c8d63acf71a92a0d3ae36b56f","result":null}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(65,'depot.shelf/a',0,5,1767225611053351,'depot.fragile',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8e3b0fa002e390f0485e2b0b','6474846c8e3b0fa002e390f0485e2b0b',NULL,'4c1029697ee358715d3a14a2add817c4','abandoned','{"delivery":"6474846c8e3b0fa002e390f0485e2b0b","alias":"depot.fragile","receiver":"depot.shelf/a","kind":"abandoned","code":"failed","reason":"depot.shelf/a failed on depot.fragile, try 1 of 1: ValueError: It broke."}','{}',0,'["send","",0,1,1398,0,0,4,0,{}]','');
INSERT INTO "_entries" VALUES(66,'depot.shelf/paused',0,1,1767225611053237,'db.pause',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8e8af04fa3d715c3ca83cdb0','6474846c8e8af04fa3d715c3ca83cdb0',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{}',NULL,NULL,'');
INSERT INTO "_entries" VALUES(67,'db.synapse-graph/main',0,2,1767225611057718,'db.connect',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8f1d82c98f6f923c5566a427','6474846c8f1d82c98f6f923c5566a427',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"connection_id":null,"source":"time.timer/*","synapse_alias":"time.timer-elapsed","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null}',0,'["ask","",0,1,2141,0,0,1,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','{"connections":[0,1,{"4c1029697ee358715d3a14a2add817c4 time.timer/* time.timer-elapsed depot.shelf/a":"="}]}
');
INSERT INTO "_entries" VALUES(68,'db.synapse-graph/main',1,2,1767225611057718,'db.connected',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8fa36e5237176e84d977e993','6474846c8f1d82c98f6f923c5566a427','6474846c8f1d82c98f6f923c5566a427','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"connection_id":"time.timer/* time.timer-elapsed depot.shelf/a","source":"time.timer/*","synapse_alias":"time.timer-elapsed","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null,"warnings":[],"scope":"private"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(69,'time.timer/4c1029697ee358715d3a14a2add817c4.tea',0,1,1767225611059961,'time.start-timer',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8ff9e4c1d7a12e1bbcfcfe61','6474846c8ff9e4c1d7a12e1bbcfcfe61',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"duration_seconds":5400.0,"due_at":null,"note":"timer"}',0,'["ask","",0,1,858,0,0,0,1,{"alarms":{"alarm:due":["time.due",1,"{\"generation\":1}","4c1029697ee358715d3a14a2add817c4",1767231011059103,5399999142]}}]','=');
INSERT INTO "_entries" VALUES(70,'time.timer/4c1029697ee358715d3a14a2add817c4.tea',1,1,1767225611059961,'time.timer-scheduled',1,NULL,'6474846c902f99466b5f5241f323ca74','6474846c8ff9e4c1d7a12e1bbcfcfe61','6474846c8ff9e4c1d7a12e1bbcfcfe61','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"timer":"time.timer/4c1029697ee358715d3a14a2add817c4.tea","generation":1,"scheduled_at":"2026-01-01T00:00:11.059103Z","due_at":"2026-01-01T01:30:11.059103Z","note":"timer"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(71,'time.timer/4c1029697ee358715d3a14a2add817c4.tea',1,2,1767225611059961,'time.timer-scheduled',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c902f97e173581a8146743741','6474846c8ff9e4c1d7a12e1bbcfcfe61','6474846c8ff9e4c1d7a12e1bbcfcfe61','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"timer":"time.timer/4c1029697ee358715d3a14a2add817c4.tea","generation":1,"scheduled_at":"2026-01-01T00:00:11.059103Z","due_at":"2026-01-01T01:30:11.059103Z","note":"timer"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(72,'db.synapse-graph/main',0,3,1767225611063503,'db.connect',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c90cfa7143b967378fde3ecab','6474846c90cfa7143b967378fde3ecab',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"connection_id":null,"source":"time.schedule/*","synapse_alias":"time.schedule-tick","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null}',0,'["ask","",0,1,980,0,0,2,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','{"connections":[0,2,{"4c1029697ee358715d3a14a2add817c4 time.schedule/* time.schedule-tick depot.shelf/a":"="}]}
');
INSERT INTO "_entries" VALUES(73,'db.synapse-graph/main',1,3,1767225611063503,'db.connected',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c910cfff0a425799aa905d750','6474846c90cfa7143b967378fde3ecab','6474846c90cfa7143b967378fde3ecab','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"connection_id":"time.schedule/* time.schedule-tick depot.shelf/a","source":"time.schedule/*","synapse_alias":"time.schedule-tick","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null,"warnings":[],"scope":"private"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(74,'time.schedule/4c1029697ee358715d3a14a2add817c4.daily',0,1,1767225611065474,'time.arm-schedule',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c915b024db452d8d9312e0d66','6474846c915b024db452d8d9312e0d66',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"period_seconds":86400.0,"cron":null,"time_zone":null,"note":"tick"}',0,'["ask","",0,1,721,0,0,0,1,{"alarms":{"alarm:due":["time.due",1,"{\"generation\":1}","4c1029697ee358715d3a14a2add817c4",1767312011064753,86399999279]}}]','=');
INSERT INTO "_entries" VALUES(75,'time.schedule/4c1029697ee358715d3a14a2add817c4.daily',1,1,1767225611065474,'time.schedule-armed',1,NULL,'6474846c918821515b7c709acb175a5a','6474846c915b024db452d8d9312e0d66','6474846c915b024db452d8d9312e0d66','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"schedule":"time.schedule/4c1029697ee358715d3a14a2add817c4.daily","generation":1,"next_due":"2026-01-02T00:00:11.064753Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(76,'time.schedule/4c1029697ee358715d3a14a2add817c4.daily',1,2,1767225611065474,'time.schedule-armed',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c918821d89cdf5a865306f3f5','6474846c915b024db452d8d9312e0d66','6474846c915b024db452d8d9312e0d66','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"schedule":"time.schedule/4c1029697ee358715d3a14a2add817c4.daily","generation":1,"next_due":"2026-01-02T00:00:11.064753Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(77,'db.synapse-graph/main',0,4,1767225611067432,'db.connect',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c91ffb6a5f0ec8e6b0b502f43','6474846c91ffb6a5f0ec8e6b0b502f43',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"connection_id":null,"source":"sensors.device/42","synapse_alias":"sensors.readings","target":"depot.shelf/sensed","transform":null,"expires_at":null,"intent":null}',0,'["ask","",0,1,44,0,0,3,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','{"connections":[0,3,{"workspace sensors.device/42 sensors.readings depot.shelf/sensed":"="}]}
');
INSERT INTO "_entries" VALUES(78,'db.synapse-graph/main',1,4,1767225611067432,'db.connected',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c92028a15964a870c7c879b74','6474846c91ffb6a5f0ec8e6b0b502f43','6474846c91ffb6a5f0ec8e6b0b502f43','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"connection_id":"sensors.device/42 sensors.readings depot.shelf/sensed","source":"sensors.device/42","synapse_alias":"sensors.readings","target":"depot.shelf/sensed","transform":null,"expires_at":null,"intent":null,"warnings":[],"scope":"workspace"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(79,'sensors.device/42',0,1,1767225611071207,'sensors.frames',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c927f168e4744c4d98344bab6','6474846c927f168e4744c4d98344bab6',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"frames":["PwEAAAAqAQGbdtqoADQyO25vcnRoLjEuQVp0MjJxZ0F8YWlyPksuQTpiQ0JxfGRvb3I-Sy5BOmJLcGl81GIT","PwEAAAAqAQGbdtqoATQyO25vcnRoLjEuQVp0MjJxZ0J8YWlyPksuQTpiQ0JxfGRvb3I-Sy5BOmJLcGl8parg","PwEAAAAqAQGbdtqoAjQyO25vcnRoLjEuQVp0MjJxZ0N8YWlyPksuQTpiQ0JxfGRvb3I-Sy5BOmJLcGl8iqH_"]}',0,'["send","",0,1,1781,0,0,0,5,{"alarms":{"alarm:silence":["sensors.check-silence",1,"{\"due_at\":\"2026-01-01T00:05:11.069000Z\"}",null,1767225911069000,299997793]}}]','=');
INSERT INTO "_entries" VALUES(80,'sensors.device/42',1,1,1767225611071207,'sensors.online',1,NULL,'6474846c92ee730bd857010255d44936','6474846c927f168e4744c4d98344bab6','6474846c927f168e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"device":"42","node":"north","at":"2026-01-01T00:00:11.069426Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(81,'sensors.device/42',1,2,1767225611071207,'sensors.readings',1,NULL,'6474846c92ee7bb40426465e3e37952d','6474846c927f168e4744c4d98344bab6','6474846c927f168e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(82,'sensors.device/42',1,3,1767225611071207,'sensors.readings',1,NULL,'6474846c92ee7b491dfc83524562be7f','6474846c927f168e4744c4d98344bab6','6474846c927f168e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.001000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(83,'sensors.device/42',1,4,1767225611071207,'sensors.readings',1,NULL,'6474846c92ee7cb65f3f563838701a14','6474846c927f168e4744c4d98344bab6','6474846c927f168e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.002000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(84,'sensors.device/42',1,5,1767225611071207,'sensors.presence',1,'sensors.registry/ids','6474846c92ee76d1552116dd2ba4b180','6474846c927f168e4744c4d98344bab6','6474846c927f168e4744c4d98344bab6',NULL,NULL,NULL,'{"device":42,"silent_since":null}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(85,'db.execution/4c1029697ee358715d3a14a2add817c4.order',0,1,1767225611073228,'db.execution.start',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c92cfa6bf4f961f6a110e50fe','6474846c92cfa6bf4f961f6a110e50fe',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"worker":"depot.ship","goal":"tea","policy":null,"origin":null,"notices":["waiting","finished"],"retry_of":null,"priority":0,"goal_version":1}',0,'["ask","",0,1,2513,0,0,0,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]},"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T00:00:18.573228Z\"}",null,1767225618573228,7500000]}}]','?
=');
INSERT INTO "_entries" VALUES(86,'db.execution/4c1029697ee358715d3a14a2add817c4.order',1,1,1767225611073228,'db.execution.snapshot',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c936cc0b938018b47b29a8b06','6474846c92cfa6bf4f961f6a110e50fe','6474846c92cfa6bf4f961f6a110e50fe','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.order","goal":"tea","worker":"depot.ship","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"running","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.070715Z","updated_at":"2026-01-01T00:00:11.070715Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(87,'db.execution/4c1029697ee358715d3a14a2add817c4.order',0,2,1767225611073966,'db.execution.progress',1,'db.execution/4c1029697ee358715d3a14a2add817c4.order','6474846c939ada2592e8e269d12ecbc4','6474846c92cfa6bf4f961f6a110e50fe',NULL,NULL,'handled',NULL,'{"operations":{"pack":"completed"}}',0,'["post","",0,1,1,0,0,1,2,{"alarms":{"alarm:next":null}}]','?
~0 192 4 runn196 16 1 1213 48 33 null,"other_blockers":[],"decisio448 284 3 071735 83 47 operation:pack":{"kind":"call","status":"runnin912 35 3 228950 42 51 null,"ticket":"f8945549a83c.6","is_safe":false,"tri1184 67 5 "str"1255 46 1 01302 17 1 01321 35 1 51357 107 29 "2026-01-01T00:00:18.573228Z"1468 89 4 fals1560 44 0 ');
INSERT INTO "_entries" VALUES(88,'db.execution/4c1029697ee358715d3a14a2add817c4.order',1,2,1767225611073966,'db.execution.enlist',1,'db.execution.roster/main','6474846c939ae88cefbfc19ee8f6cf32','6474846c92cfa6bf4f961f6a110e50fe','6474846c939ada2592e8e269d12ecbc4',NULL,NULL,NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(89,'db.execution/4c1029697ee358715d3a14a2add817c4.order',1,3,1767225611073966,'db.execution.waiting',1,NULL,'6474846c939ae12fae3b16ec9a27d858','6474846c92cfa6bf4f961f6a110e50fe','6474846c939ada2592e8e269d12ecbc4','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.order","name":"order","state":"waiting","revision":2,"blocker":{"id":"58bfcf78257b","kind":"approval-required","text":"Ship parcel of tea?","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":[]}}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(90,'depot.shelf/sensed',0,1,1767225611074774,'sensors.readings',1,'sensors.device/42','6474846c92ee7bb40426465e3e37952d','6474846c927f168e4744c4d98344bab6','6474846c927f168e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}',0,'["send",".0",2,2,3567,0,0,0,0,{}]','{"notes":[0,0,{"0":"="}]}
=');
INSERT INTO "_entries" VALUES(91,'depot.shelf/sensed',0,2,1767225611074774,'sensors.readings',1,'sensors.device/42','6474846c92ee7b491dfc83524562be7f','6474846c927f168e4744c4d98344bab6','6474846c927f168e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.001000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}',0,'["send",".0",3,2,3567,0,0,0,0,{}]','{"notes":[0,1,{"1":"="}]}
');
INSERT INTO "_entries" VALUES(92,'depot.shelf/sensed',0,3,1767225611074774,'sensors.readings',1,'sensors.device/42','6474846c92ee7cb65f3f563838701a14','6474846c927f168e4744c4d98344bab6','6474846c927f168e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.002000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}',0,'["send",".0",4,2,3567,0,0,0,0,{}]','{"notes":[0,2,{"2":"="}]}
');
INSERT INTO "_entries" VALUES(93,'sensors.registry/ids',0,1,1767225611074774,'sensors.presence',1,'sensors.device/42','6474846c92ee76d1552116dd2ba4b180','6474846c927f168e4744c4d98344bab6','6474846c927f168e4744c4d98344bab6',NULL,'handled',NULL,'{"device":42,"silent_since":null}',0,'["send","",5,2,3567,0,0,0,0,{}]','{"leases":[0,0,{"42":"="}]}
=');
INSERT INTO "_entries" VALUES(94,'db.execution.roster/main',0,1,1767225611075788,'db.execution.enlist',1,'db.execution/4c1029697ee358715d3a14a2add817c4.order','6474846c939ae88cefbfc19ee8f6cf32','6474846c92cfa6bf4f961f6a110e50fe','6474846c939ada2592e8e269d12ecbc4',NULL,'handled',NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}',0,'["send","",2,1,1822,0,0,0,0,{}]','{"starters":[0,0,{"db.execution/4c1029697ee358715d3a14a2add817c4.order":"="}]}
');
CREATE TABLE _erasures (
	neuron TEXT NOT NULL, 
	incoming BIGINT NOT NULL, 
	outgoing BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (neuron)
);
CREATE TABLE _format (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT _format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "_format" VALUES('0007');
CREATE TABLE _gateways (
	id TEXT NOT NULL, 
	role TEXT NOT NULL, 
	release TEXT NOT NULL, 
	understood TEXT NOT NULL, 
	kept TEXT NOT NULL, 
	hosts TEXT NOT NULL, 
	beat BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE _held (
	neuron TEXT NOT NULL, 
	sender TEXT NOT NULL, 
	PRIMARY KEY (neuron, sender)
);
CREATE TABLE _hours_readings (
	_hour TEXT NOT NULL, 
	_label BIGINT NOT NULL, 
	_count BIGINT NOT NULL, 
	_last_time TEXT NOT NULL, 
	value_count BIGINT, 
	value_min DOUBLE, 
	value_max DOUBLE, 
	value_sum DOUBLE, 
	sent_value_count BIGINT, 
	sent_value_min DOUBLE, 
	sent_value_max DOUBLE, 
	sent_value_sum DOUBLE, 
	PRIMARY KEY (_hour, _label)
)
 WITHOUT ROWID

;
INSERT INTO "_hours_readings" VALUES('2026-01-01T00:00:00.000Z',1,3,'2026-01-01T00:00:00.002Z',3,277.0,277.0,831.0,3,277.0,277.0,831.0);
INSERT INTO "_hours_readings" VALUES('2026-01-01T00:00:00.000Z',2,3,'2026-01-01T00:00:00.002Z',3,280.0,280.0,840.0,3,280.0,280.0,840.0);
CREATE TABLE _indexed (
	neuron TEXT NOT NULL, 
	field TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (neuron, field)
)
 WITHOUT ROWID

;
CREATE TABLE _indexes (
	type TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	PRIMARY KEY (type)
);
CREATE TABLE _items (
	neuron TEXT NOT NULL, 
	collection TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	version INTEGER NOT NULL, zones TEXT, 
	PRIMARY KEY (neuron, collection, "key")
);
INSERT INTO "_items" VALUES('depot.shelf/salt','counts','salt','1',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/rice','counts','rice','1',1,NULL);
INSERT INTO "_items" VALUES('db.synapse-graph/main','connections','4c1029697ee358715d3a14a2add817c4 ui.button 87f3fc9bbc0891b98676','{"connection_id":"ui.button 87f3fc9bbc0891b98676","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","alias":"ui.button-activated","target":"chat/4c1029697ee358715d3a14a2add817c4.main","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":"Carries the clicks of an offer.","at":1767225611015552}',1,NULL);
INSERT INTO "_items" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','namespaces','main','{"id":"f4049c0d16b3","model":"words","dimension":64,"number":2,"size":2,"generation":0,"removed":[],"reindexing":null,"vector_characters_max":172}',1,NULL);
INSERT INTO "_items" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','numbers','f4049c0d16b3 tea','1',1,NULL);
INSERT INTO "_items" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','rows','f4049c0d16b3 000000000001','{"namespace":"main","key":"tea","text":"green tea is on the top shelf","metadata":{},"payload":null,"vector":"MA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4MNjAOMA4MNjAODDYwDjAODDYwDjAOMA4wDjAOMA4MNjAOMA4wDgw2MA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4MNjAOMA4="}',1,NULL);
INSERT INTO "_items" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','numbers','f4049c0d16b3 van','2',1,NULL);
INSERT INTO "_items" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','rows','f4049c0d16b3 000000000002','{"namespace":"main","key":"van","text":"the van needs new tyres","metadata":{},"payload":null,"vector":"Ug9SD1IPUg9SDyg3Ug9SD1IPUg9SDyg3Ug9SD1IPUg9SD1IPKDdSD1IPUg9SD1IPUg9SD1IPUg8oNyg3Ug9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg8="}',1,NULL);
INSERT INTO "_items" VALUES('chat/4c1029697ee358715d3a14a2add817c4.main','messages','1','{"sequence":1,"role":"user","author":"owner","text":"Hello","cards":[],"turn_id":"a55a65fcdab04d15917c196731b10fb2","at":"2026-01-01T00:00:11.026217Z"}',1,NULL);
INSERT INTO "_items" VALUES('chat/4c1029697ee358715d3a14a2add817c4.main','turns','a55a65fcdab04d15917c196731b10fb2','{"turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"completed","detail":null,"question":1,"answer":2,"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","revision":0,"followed":[],"blocker_id":null,"actions":{}}',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2','operations','step 1','{"key":"step 1","target":"ask_model","request_digest":"a683096011db3975a1e401e33b0047d1","safe_to_repeat":true,"phase":"completed","attempt":1,"dispatches":1,"response":[{"text":"Noted.","calls":[],"is_cut":false,"response":null,"reasoning":[],"at":"2026-01-01T00:00:11.030722Z"},null],"failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:11.030723Z","end":{"serial":1,"place":1.0,"at":"2026-01-01T00:00:11.030723Z","how":"outcome","is_optional":false,"was_idle":false},"form":{"version":1},"round":1}',1,NULL);
INSERT INTO "_items" VALUES('chat/4c1029697ee358715d3a14a2add817c4.main','messages','2','{"sequence":2,"role":"assistant","author":"ai.assistant","text":"Noted.","cards":[],"turn_id":"a55a65fcdab04d15917c196731b10fb2","at":"2026-01-01T00:00:11.031892Z"}',1,NULL);
INSERT INTO "_items" VALUES('behavior/idle','texts','e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551','{"source":"1 + 1","manifest":{"description":"Does nothing.","input":{},"triggers":[],"fires":{},"emits":[],"tools":{},"run_by":"builder","cpu_seconds":5.0,"memory_mib":64}}',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','0','"old"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','1','"old"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','2','"old"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','3','"old"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','4','"old"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','5','"old"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','6','"old"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','7','"old"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','8','"old"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','9','"old"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/a','counts','tea','2',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/a','notes','0','"{\"id\":\"2648ee38e07405eb215663abc1f254b8\",\"expires_at\":null}"',1,NULL);
INSERT INTO "_items" VALUES('db.synapse-graph/main','connections','4c1029697ee358715d3a14a2add817c4 time.timer/* time.timer-elapsed depot.shelf/a','{"connection_id":"time.timer/* time.timer-elapsed depot.shelf/a","source":"time.timer/*","alias":"time.timer-elapsed","target":"depot.shelf/a","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":null,"at":1767225611055577}',1,NULL);
INSERT INTO "_items" VALUES('db.synapse-graph/main','connections','4c1029697ee358715d3a14a2add817c4 time.schedule/* time.schedule-tick depot.shelf/a','{"connection_id":"time.schedule/* time.schedule-tick depot.shelf/a","source":"time.schedule/*","alias":"time.schedule-tick","target":"depot.shelf/a","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":null,"at":1767225611062523}',1,NULL);
INSERT INTO "_items" VALUES('db.synapse-graph/main','connections','workspace sensors.device/42 sensors.readings depot.shelf/sensed','{"connection_id":"sensors.device/42 sensors.readings depot.shelf/sensed","source":"sensors.device/42","alias":"sensors.readings","target":"depot.shelf/sensed","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":null,"at":1767225611067388}',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.order','operations','pack','{"key":"pack","target":"pack","request_digest":"f319984d13d981562561ae976a85d961","safe_to_repeat":false,"phase":"completed","attempt":1,"dispatches":1,"response":"parcel of tea","failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:11.073966Z","end":{"serial":1,"place":1.0,"at":"2026-01-01T00:00:11.073966Z","how":"outcome","is_optional":false,"was_idle":false},"form":null,"round":1}',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/sensed','notes','0','"277 280"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/sensed','notes','1','"277 280"',1,NULL);
INSERT INTO "_items" VALUES('depot.shelf/sensed','notes','2','"277 280"',1,NULL);
INSERT INTO "_items" VALUES('sensors.registry/ids','leases','42','{"is_assigned":false,"identity":null,"is_heard":true,"expires_at":null}',1,NULL);
INSERT INTO "_items" VALUES('db.execution.roster/main','starters','db.execution/4c1029697ee358715d3a14a2add817c4.order','"4c1029697ee358715d3a14a2add817c4"',1,NULL);
CREATE TABLE _labels_readings (
	_id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	_source BIGINT NOT NULL, 
	_digest TEXT NOT NULL, 
	sensor TEXT, 
	unit TEXT, 
	carried BOOLEAN, 
	node TEXT, 
	state TEXT, 
	token TEXT
);
INSERT INTO "_labels_readings" VALUES(1,1,'1 fcc5cfb72b79f585139ed5a2','air','K',1,'north','OK','A');
INSERT INTO "_labels_readings" VALUES(2,1,'1 da677683d450db234e965ce9','door','K',1,'north','OK','A');
CREATE TABLE _lead (
	id INTEGER NOT NULL, 
	holder TEXT NOT NULL, 
	until BIGINT NOT NULL, 
	rival_until BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "_lead" VALUES(1,'',0,0);
CREATE TABLE _marks (
	sender TEXT NOT NULL, 
	target TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	previous BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (sender, target)
)
 WITHOUT ROWID

;
INSERT INTO "_marks" VALUES('9790033d4682b5afdc8d19b2869d','depot.shelf/a',1,0,1767225611044434);
INSERT INTO "_marks" VALUES('9790033dce655885c95f197468a1','depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying',2,1,1767225600008939);
INSERT INTO "_marks" VALUES('9790033dce655885c95f197468a1','depot.clerk/fdee430d40bd57deeac186cd9790033d.told',1,0,1767225600004734);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','behavior/idle',7,6,1767225611036879);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','chat/4c1029697ee358715d3a14a2add817c4.main',6,5,1767225611035016);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','db.execution/4c1029697ee358715d3a14a2add817c4.order',31,30,1767225611073229);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','db.synapse-graph/main',29,28,1767225611067433);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','depot.shelf/a',21,20,1767225611051954);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','depot.shelf/busy',17,7,1767225611038748);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','depot.shelf/paused',24,21,1767225611054248);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','memory/4c1029697ee358715d3a14a2add817c4.main',4,3,1767225611023322);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','sensors.device/42',30,29,1767225611069427);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','time.schedule/4c1029697ee358715d3a14a2add817c4.daily',28,27,1767225611065987);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','time.timer/4c1029697ee358715d3a14a2add817c4.tea',26,25,1767225611060830);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','ui.button/4c1029697ee358715d3a14a2add817c4.choice',2,1,1767225611015552);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','ui.chart/4c1029697ee358715d3a14a2add817c4.sales',1,0,1767225611013672);
CREATE TABLE _module_views (
	place INTEGER NOT NULL, 
	module TEXT NOT NULL, 
	name TEXT NOT NULL, 
	sqlite TEXT, 
	postgresql TEXT, 
	PRIMARY KEY (place)
);
INSERT INTO "_module_views" VALUES(0,'sensors.device','readings','
        SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value"
        FROM _sources AS s CROSS JOIN _rows_readings AS r CROSS JOIN _labels_readings AS l
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND r._source = s.id AND l._id = r._label','
        SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value"
        FROM _sources AS s CROSS JOIN _rows_readings AS r CROSS JOIN _labels_readings AS l
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND r._source = s.id AND l._id = r._label');
INSERT INTO "_module_views" VALUES(1,'sensors.device','latest_readings','
        SELECT "device", "sensor", "sensed_at", "value", "unit", "carried", "node", "state", "token", "neuron", "sequence", "sent_value" FROM (
            SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value",
                row_number() OVER (PARTITION BY s.name, s.neuron, l."sensor" ORDER BY r._time DESC, r._number DESC) AS _place
            FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _rows_readings AS r
            WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND l._source = s.id
                AND r._source = l._source AND r._time = (SELECT _time FROM _rows_readings WHERE _source = l._source AND _label + 0 = l._id
        AND _time <= (
            SELECT _last_time FROM _hours_readings WHERE _label = l._id ORDER BY _hour DESC LIMIT 1)
        ORDER BY _time DESC LIMIT 1) AND r._label + 0 = l._id
        ) AS candidates WHERE _place = 1','
        SELECT "device", "sensor", "sensed_at", "value", "unit", "carried", "node", "state", "token", "neuron", "sequence", "sent_value" FROM (
            SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value",
                row_number() OVER (PARTITION BY s.name, s.neuron, l."sensor" ORDER BY r._time DESC, r._number DESC) AS _place
            FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _rows_readings AS r
            WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND l._source = s.id
                AND r._source = l._source AND r._time = (SELECT _time FROM _rows_readings WHERE _source = l._source AND _label + 0 = l._id
        AND _time <= (
            SELECT _last_time FROM _hours_readings WHERE _label = l._id ORDER BY _hour DESC LIMIT 1)
        ORDER BY _time DESC LIMIT 1) AND r._label + 0 = l._id
        ) AS candidates WHERE _place = 1');
INSERT INTO "_module_views" VALUES(2,'sensors.device','hourly_readings','
        SELECT s.name AS "device", l."sensor", l."unit", l."token", h._hour AS "hour", s.neuron,
            CAST(min(h."value_min") AS double precision) AS "value_min", CAST(max(h."value_max") AS double precision) AS "value_max", CAST(sum(h."value_sum") / nullif(CAST(sum(h."value_count") AS double precision), 0) AS double precision) AS "value_mean", CAST(min(h."sent_value_min") AS double precision) AS "sent_value_min", CAST(max(h."sent_value_max") AS double precision) AS "sent_value_max", CAST(sum(h."sent_value_sum") / nullif(CAST(sum(h."sent_value_count") AS double precision), 0) AS double precision) AS "sent_value_mean", CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _hours_readings AS h
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, l."sensor", l."unit", l."token", h._hour','
        SELECT s.name AS "device", l."sensor", l."unit", l."token", h._hour AS "hour", s.neuron,
            CAST(min(h."value_min") AS double precision) AS "value_min", CAST(max(h."value_max") AS double precision) AS "value_max", CAST(sum(h."value_sum") / nullif(CAST(sum(h."value_count") AS double precision), 0) AS double precision) AS "value_mean", CAST(min(h."sent_value_min") AS double precision) AS "sent_value_min", CAST(max(h."sent_value_max") AS double precision) AS "sent_value_max", CAST(sum(h."sent_value_sum") / nullif(CAST(sum(h."sent_value_count") AS double precision), 0) AS double precision) AS "sent_value_mean", CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _hours_readings AS h
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, l."sensor", l."unit", l."token", h._hour');
INSERT INTO "_module_views" VALUES(3,'execution','executions','
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN ''workspace'' ELSE ''private'' END AS scope, (state ->> ''$.snapshot.worker'') AS worker, (state ->> ''$.snapshot.state'') AS state, (state ->> ''$.snapshot.blocker.kind'') AS blocker, (state ->> ''$.snapshot.blocker.id'') AS blocker_id, (state ->> ''$.snapshot.blocker.text'') AS blocker_text, CAST((state ->> ''$.snapshot.revision'') AS bigint) AS revision, CAST((state ->> ''$.snapshot.attempt_count'') AS bigint) AS attempts, (state ->> ''$.snapshot.cancel_requested'') AS cancel_requested, nullif((state -> ''$.snapshot.goal''), ''null'') AS goal, nullif((state -> ''$.snapshot.result''), ''null'') AS result, (state ->> ''$.snapshot.failure.code'') AS failure, (state ->> ''$.snapshot.failure.reason'') AS reason, (state ->> ''$.snapshot.origin'') AS origin, (state ->> ''$.snapshot.retry_of'') AS retry_of, (state ->> ''$.snapshot.actor'') AS actor, (state ->> ''$.snapshot.username'') AS username, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.started_at'')) AS started_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.updated_at'')) AS updated_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.policy.deadline'')) AS deadline, (state ->> ''$.snapshot.status'') AS status
        FROM neurons WHERE type = ''db.execution'' AND (state ->> ''$.snapshot.state'') IS NOT NULL','
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN ''workspace'' ELSE ''private'' END AS scope, (state #>> ''{snapshot,worker}'') AS worker, (state #>> ''{snapshot,state}'') AS state, (state #>> ''{snapshot,blocker,kind}'') AS blocker, (state #>> ''{snapshot,blocker,id}'') AS blocker_id, (state #>> ''{snapshot,blocker,text}'') AS blocker_text, CAST((state #>> ''{snapshot,revision}'') AS bigint) AS revision, CAST((state #>> ''{snapshot,attempt_count}'') AS bigint) AS attempts, CAST((state #>> ''{snapshot,cancel_requested}'') AS boolean) AS cancel_requested, nullif((state #> ''{snapshot,goal}''), ''null'') AS goal, nullif((state #> ''{snapshot,result}''), ''null'') AS result, (state #>> ''{snapshot,failure,code}'') AS failure, (state #>> ''{snapshot,failure,reason}'') AS reason, (state #>> ''{snapshot,origin}'') AS origin, (state #>> ''{snapshot,retry_of}'') AS retry_of, (state #>> ''{snapshot,actor}'') AS actor, (state #>> ''{snapshot,username}'') AS username, CAST((state #>> ''{snapshot,started_at}'') AS timestamptz) AS started_at, CAST((state #>> ''{snapshot,updated_at}'') AS timestamptz) AS updated_at, CAST((state #>> ''{snapshot,policy,deadline}'') AS timestamptz) AS deadline, (state #>> ''{snapshot,status}'') AS status
        FROM neurons WHERE type = ''db.execution'' AND (state #>> ''{snapshot,state}'') IS NOT NULL');
INSERT INTO "_module_views" VALUES(4,'execution','operations','
        SELECT neuron AS execution, ((value ->> ''$.key'')) AS key, (value ->> ''$.target'') AS target, (value ->> ''$.phase'') AS phase, (value ->> ''$.safe_to_repeat'') AS safe_to_repeat, CAST((value ->> ''$.attempt'') AS bigint) AS attempt, CAST((value ->> ''$.dispatches'') AS bigint) AS dispatches, nullif((value -> ''$.response''), ''null'') AS response, nullif((value -> ''$.hint''), ''null'') AS hint, (value ->> ''$.failure.reason'') AS error, (value ->> ''$.resolution'') AS resolution, (value ->> ''$.resolved_by'') AS resolved_by, (value ->> ''$.summary'') AS summary, strftime(''%Y-%m-%dT%H:%M:%fZ'', (value ->> ''$.updated_at'')) AS updated_at, coalesce(CAST((value ->> ''$.round'') AS bigint), 1) AS round
        FROM items
        WHERE collection IN (''operations'', ''past'')
            AND substr(neuron, 1, 13) = ''db.execution/''','
        SELECT neuron AS execution, ((value #>> ''{key}'')) COLLATE "C" AS key, (value #>> ''{target}'') AS target, (value #>> ''{phase}'') AS phase, CAST((value #>> ''{safe_to_repeat}'') AS boolean) AS safe_to_repeat, CAST((value #>> ''{attempt}'') AS bigint) AS attempt, CAST((value #>> ''{dispatches}'') AS bigint) AS dispatches, nullif((value #> ''{response}''), ''null'') AS response, nullif((value #> ''{hint}''), ''null'') AS hint, (value #>> ''{failure,reason}'') AS error, (value #>> ''{resolution}'') AS resolution, (value #>> ''{resolved_by}'') AS resolved_by, (value #>> ''{summary}'') AS summary, CAST((value #>> ''{updated_at}'') AS timestamptz) AS updated_at, coalesce(CAST((value #>> ''{round}'') AS bigint), 1) AS round
        FROM items
        WHERE collection IN (''operations'', ''past'')
            AND substr(neuron, 1, 13) = ''db.execution/''');
INSERT INTO "_module_views" VALUES(5,'sensors','bad_frames','
        select name as device, bad.key as cause, cast(bad.value as bigint) as frames
        from neurons cross join json_each(state, ''$.bad_frames'') as bad where neurons.type = ''sensors.device''
    ','
        select name as device, bad.key as cause, cast(bad.value as bigint) as frames
        from neurons cross join jsonb_each_text(state -> ''bad_frames'') as bad where neurons.type = ''sensors.device''
    ');
INSERT INTO "_module_views" VALUES(6,'sensors','brain_device_tags','
        select name as device, tags.key as tag, json_quote(tags.value) ->> ''$'' as value
        from neurons cross join json_each(state, ''$.tags'') as tags where neurons.type = ''sensors.device''
    ','
        select name as device, tags.key as tag, tags.value as value
        from neurons cross join jsonb_each_text(state -> ''tags'') as tags where neurons.type = ''sensors.device''
    ');
INSERT INTO "_module_views" VALUES(7,'sensors','devices','
        select cast(device as text) as device, nullif(state ->> ''node'', '''') as node,
            coalesce(state ->> ''status'', ''unheard'') as status, strftime(''%Y-%m-%dT%H:%M:%fZ'', nullif(cast(state ->> ''heard_ms'' as bigint), 0) / 1000.0, ''unixepoch'') as last_heard_at,
            coalesce(cast(state ->> ''good_frames'' as bigint), 0) as good_frames,
            cast(coalesce((select sum(value) from json_each(state, ''$.bad_frames'')), 0) as bigint) as bad_frames, coalesce(state ->> ''is_masked'', 0) as masked,
            lease ->> ''identity'' as identity, strftime(''%Y-%m-%dT%H:%M:%fZ'', lease ->> ''expires_at'') as lease_expires_at, coalesce(state ->> ''tags'', ''{}'') as tags
        from (
            select coalesce(name, unheard.key) as device, state, coalesce(own.value, unheard.value) as lease
            from json_each(''[0, 1]'') as side
            left join neurons on side.value = 0 and neurons.type = ''sensors.device''
            left join items own on own.neuron = ''sensors.registry/ids'' and own.collection = ''leases'' and own.key = name
            left join items unheard on side.value = 1
                and unheard.neuron = ''sensors.registry/ids'' and unheard.collection = ''leases''
                and not exists (
                    select 1 from neurons where neuron = ''sensors.device/'' || unheard.key
                )
        ) as devices where device is not null
    ','
        select cast(device as text) as device, nullif(state ->> ''node'', '''') as node,
            coalesce(state ->> ''status'', ''unheard'') as status, timestamptz ''epoch'' + nullif(cast(state ->> ''heard_ms'' as bigint), 0) * interval ''1 millisecond'' as last_heard_at,
            coalesce(cast(state ->> ''good_frames'' as bigint), 0) as good_frames,
            cast(coalesce((select sum(cast(value as bigint)) from jsonb_each_text(state -> ''bad_frames'')), 0) as bigint) as bad_frames, coalesce(cast(state ->> ''is_masked'' as boolean), false) as masked,
            lease ->> ''identity'' as identity, cast(lease ->> ''expires_at'' as timestamptz) as lease_expires_at, coalesce(state -> ''tags'', ''{}'') as tags
        from (
            select coalesce(name, unheard.key) as device, state, coalesce(own.value, unheard.value) as lease
            from (values (0), (1)) as side(value)
            left join neurons on side.value = 0 and neurons.type = ''sensors.device''
            left join items own on own.neuron = ''sensors.registry/ids'' and own.collection = ''leases'' and own.key = name
            left join items unheard on side.value = 1
                and unheard.neuron = ''sensors.registry/ids'' and unheard.collection = ''leases''
                and not exists (
                    select 1 from neurons where neuron = ''sensors.device/'' || unheard.key
                )
        ) as devices where device is not null
    ');
INSERT INTO "_module_views" VALUES(8,'memory','memories','
    SELECT neuron, value ->> ''namespace'' AS namespace, value ->> ''key'' AS key, value ->> ''text'' AS text,
        value -> ''metadata'' AS metadata
    FROM items WHERE substr(neuron, 1, 7) = ''memory/'' AND collection = ''rows''','
    SELECT neuron, value ->> ''namespace'' AS namespace, value ->> ''key'' AS key, value ->> ''text'' AS text,
        value -> ''metadata'' AS metadata
    FROM items WHERE substr(neuron, 1, 7) = ''memory/'' AND collection = ''rows''');
CREATE TABLE _neurons (
	id TEXT NOT NULL, 
	type TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	state TEXT, 
	version INTEGER NOT NULL, 
	extents TEXT, 
	turns BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, 
	incoming BIGINT NOT NULL, 
	outgoing BIGINT NOT NULL, 
	incoming_bytes BIGINT NOT NULL, 
	outgoing_bytes BIGINT NOT NULL, 
	halted TEXT, 
	reason TEXT, zones TEXT, appended BIGINT DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "_neurons" VALUES('depot.clerk/fdee430d40bd57deeac186cd9790033d.told','depot.clerk',3,'{"heard":[]}',1,NULL,1,1767225600007648,2,3,119,91,'paused',NULL,NULL,0);
INSERT INTO "_neurons" VALUES('depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying','depot.clerk',2,NULL,1,NULL,0,1767225600010696,0,1,0,15,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('depot.shelf/salt','depot.shelf',1,'{"stored":1,"is_mended":false}',1,'{"counts": [0, 1, "DurableMap[str, ...]"]}',1,1767225600011462,1,1,109,11,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('depot.shelf/rice','depot.shelf',1,'{"stored":1,"is_mended":false}',1,'{"counts": [0, 1, "DurableMap[str, ...]"]}',2,1767225610006463,2,1,136,11,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('ui.chart/4c1029697ee358715d3a14a2add817c4.sales','ui.chart',1,'{"revision":1,"is_copy":false,"arriving":"","title":"","kind":"line","points":[{"series":"","label":"May","value":3.0}],"units":{},"shown_series":[]}',1,NULL,1,1767225611015145,1,1,71,74,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('ui.button/4c1029697ee358715d3a14a2add817c4.choice','ui.button',2,'{"revision":1,"is_copy":false,"arriving":"","offer_id":"go","text":"","buttons":[{"button_id":"yes","label":"Yes","action":"agreed","expires_at":null}],"repeatable":false,"activated":null,"activated_by":null,"activated_at":null,"connection_id":"ui.button 87f3fc9bbc0891b98676"}',1,NULL,1,1767225611018595,2,3,579,402,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('db.synapse-graph/main','db.synapse-graph',4,NULL,1,'{"connections": [0, 4, "DurableMap[str, ...]"]}',4,1767225611067432,4,4,1546,1000,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','memory',2,NULL,1,'{"namespaces": [0, 1, "DurableMap[str, ...]"], "numbers": [0, 2, "DurableMap[str, ...]"], "rows": [0, 2, "DurableMap[str, ...]"]}',2,1767225611024868,2,2,257,64,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('chat/4c1029697ee358715d3a14a2add817c4.main','chat',4,'{"responder":null,"last_sequence":2,"running":null,"queued":[],"waiting":[],"watched":[]}',1,'{"messages": [0, 2, "DurableMap[int, ...]"], "turns": [0, 1, "DurableMap[str, ...]"]}',4,1767225611035015,4,8,2124,1445,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2','db.execution',4,'{"snapshot":{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026217Z"},"worker":"ai.assistant","policy":{"maximum_attempts":16,"retry_delay":0.2,"deadline":null},"state":"succeeded","revision":4,"attempt_count":1,"active_attempt":null,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":{"text":"Noted.","cards":[]},"failure":null,"evidence":[{"source":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","synapse_id":"6474846c890c7b42534097cabaf3897a"}],"retry_of":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.027134Z","updated_at":"2026-01-01T00:00:11.030727Z"},"goal_version":1,"result_version":1,"notices":["waiting","terminal"],"open":{},"began_at":null,"has_streamed":true,"ends":1,"history_bytes":128,"patches":{},"mark":"f8945549a83c.4","is_elsewhere":false,"errors":0,"halt":null,"stop":null,"failed_from":null,"has_undone":false,"alarm_at":"2026-01-31T00:00:11.030727Z","queue":"none","priority":0,"signals":{},"restored_to":null,"reviewed":[],"is_enlisted":false,"watchers":[],"cancels":{},"withdrawn":{}}',1,'{"operations": [0, 1, "DurableMap[str, ...]"]}',4,1767225611031892,4,3,1530,1360,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('behavior/idle','behavior',1,'{"revisions":{"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551":{"revision":"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551","status":"proposed","proposed_by":"owner","proposed_at":"2026-01-01T00:00:11.036182Z","decided_by":null,"decided_at":null}},"active":null,"manifest":null,"wiring":null,"earlier":[]}',1,'{"texts": [0, 1, "DurableMap[str, ...]"]}',1,1767225611036803,1,2,355,262,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('depot.shelf/busy','depot.shelf',1,'{"stored":0,"is_mended":false}',1,'{"notes": [0, 10, "DurableList[...]"]}',10,1767225611039754,10,0,711,0,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('depot.shelf/a','depot.shelf',5,'{"stored":2,"is_mended":false}',1,'{"counts": [0, 1, "DurableMap[str, ...]"], "notes": [0, 1, "DurableList[...]"]}',5,1767225611053351,5,4,609,100,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('depot.shelf/paused','depot.shelf',2,NULL,1,NULL,0,1767225611053237,1,0,2,0,'paused',NULL,NULL,0);
INSERT INTO "_neurons" VALUES('time.timer/4c1029697ee358715d3a14a2add817c4.tea','time.timer',1,'{"status":"scheduled","generation":1,"scheduled_at":"2026-01-01T00:00:11.059103Z","due_at":"2026-01-01T01:30:11.059103Z","note":"timer"}',1,NULL,1,1767225611059961,1,2,207,346,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('time.schedule/4c1029697ee358715d3a14a2add817c4.daily','time.schedule',1,'{"status":"armed","generation":1,"rhythm":{"period_seconds":86400.0,"cron":null,"time_zone":null,"note":"tick"},"next_due":"2026-01-02T00:00:11.064753Z"}',1,NULL,1,1767225611065474,1,2,221,246,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('sensors.device/42','sensors.device',1,'{"node":"north","status":"online","is_heard":true,"good_frames":3,"bad_frames":{},"heard_ms":1767225611069,"session_ts":1767225600000,"is_masked":false,"masking_step":null,"highest_ts":-1,"recent":"vm48rciaFkEadIw3PtsKc2ea","tid":1,"template":[1767225600002,true,"north","1",null,null,null,[["air","K","A",2770000,null,1767225600002],["door","K","A",2800000,null,1767225600002]]],"own_tags":{},"tags":{},"seen":null}',1,NULL,1,1767225611071207,1,5,438,892,NULL,NULL,NULL,6);
INSERT INTO "_neurons" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.order','db.execution',2,'{"snapshot":{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.order","goal":"tea","worker":"depot.ship","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"waiting","revision":2,"attempt_count":1,"active_attempt":1,"blocker":{"id":"58bfcf78257b","kind":"approval-required","text":"Ship parcel of tea?","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":[]},"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.070715Z","updated_at":"2026-01-01T00:00:11.073965Z"},"goal_version":1,"result_version":0,"notices":["waiting","finished"],"open":{"wait:approval-required 6b647de4d2f54d05042eed27d5b28ff8 1":{"kind":"question","status":"waiting","since":"2026-01-01T00:00:11.073966Z","due_at":null,"seconds":null,"blocker":{"id":"58bfcf78257b","kind":"approval-required","text":"Ship parcel of tea?","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":[]},"ticket":null,"is_safe":true,"tries":0,"value":null,"is_optional":false,"is_claimed":true,"returns":null}},"began_at":null,"has_streamed":true,"ends":1,"history_bytes":13,"patches":{},"mark":"f8945549a83c.7","is_elsewhere":false,"errors":0,"halt":null,"stop":null,"failed_from":null,"has_undone":false,"alarm_at":null,"queue":"none","priority":0,"signals":{},"restored_to":null,"reviewed":[],"is_enlisted":true,"watchers":[],"cancels":{},"withdrawn":{}}',1,'{"operations": [0, 1, "DurableMap[str, ...]"]}',2,1767225611073966,2,3,781,909,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('depot.shelf/sensed','depot.shelf',1,'{"stored":0,"is_mended":false}',1,'{"notes": [0, 3, "DurableList[...]"]}',3,1767225611074774,3,0,972,0,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('sensors.registry/ids','sensors.registry',1,'{"searched_ranges":"","next_id":0,"next_place":0,"places_start":0,"places_stop":0,"released":[]}',1,'{"leases": [0, 1, "DurableMap[int, ...]"]}',1,1767225611074774,1,0,93,0,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('db.execution.roster/main','db.execution.roster',1,NULL,1,'{"starters": [0, 1, "DurableMap[str, ...]"]}',1,1767225611075788,1,0,161,0,NULL,NULL,NULL,0);
CREATE TABLE _passwords (
	principal TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	PRIMARY KEY (principal)
);
CREATE TABLE _paths (
	name TEXT NOT NULL, 
	path TEXT NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE _principals (
	id TEXT NOT NULL, 
	username TEXT NOT NULL, 
	folded_username TEXT NOT NULL, 
	role TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT known_role CHECK (role IN ('viewer', 'builder', 'admin', 'owner'))
);
INSERT INTO "_principals" VALUES('4c1029697ee358715d3a14a2add817c4','owner','owner','owner');
INSERT INTO "_principals" VALUES('fdee430d40bd57deeac186cd9790033d','ada','ada','admin');
CREATE TABLE _privacy (
	type TEXT NOT NULL, 
	is_private SMALLINT NOT NULL, 
	PRIMARY KEY (type)
);
INSERT INTO "_privacy" VALUES('db.synapse-graph',0);
INSERT INTO "_privacy" VALUES('db.client',1);
INSERT INTO "_privacy" VALUES('db.workspace',0);
INSERT INTO "_privacy" VALUES('db.execution',1);
INSERT INTO "_privacy" VALUES('db.execution.roster',0);
INSERT INTO "_privacy" VALUES('db.execution.worker',1);
INSERT INTO "_privacy" VALUES('sensors.publisher',0);
INSERT INTO "_privacy" VALUES('sensors.device',0);
INSERT INTO "_privacy" VALUES('sensors.registry',0);
INSERT INTO "_privacy" VALUES('sensors.transport',0);
INSERT INTO "_privacy" VALUES('time.schedule',1);
INSERT INTO "_privacy" VALUES('time.timer',1);
INSERT INTO "_privacy" VALUES('ui.button',1);
INSERT INTO "_privacy" VALUES('ui.chart',1);
INSERT INTO "_privacy" VALUES('ui.diagram',1);
INSERT INTO "_privacy" VALUES('ui.surface',1);
INSERT INTO "_privacy" VALUES('db.webhook.endpoint',0);
INSERT INTO "_privacy" VALUES('db.webhook',0);
INSERT INTO "_privacy" VALUES('depot.shelf',0);
INSERT INTO "_privacy" VALUES('depot.clerk',1);
INSERT INTO "_privacy" VALUES('depot.ship',1);
INSERT INTO "_privacy" VALUES('ai.model',1);
INSERT INTO "_privacy" VALUES('ai.assistant',1);
INSERT INTO "_privacy" VALUES('behavior',0);
INSERT INTO "_privacy" VALUES('behavior.runner',1);
INSERT INTO "_privacy" VALUES('behavior.script',1);
INSERT INTO "_privacy" VALUES('chat',1);
INSERT INTO "_privacy" VALUES('memory',1);
CREATE TABLE _protected (
	id TEXT NOT NULL, 
	principal TEXT, 
	text TEXT NOT NULL, 
	expires_at BIGINT, 
	size BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "_protected" VALUES('2648ee38e07405eb215663abc1f254b8','4c1029697ee358715d3a14a2add817c4','bfce9126.tWg2xlKc332E0F4rfyN9kZBKD7BsakTKsf+/As1kaTjY/htA',NULL,4096);
CREATE TABLE _receipts (
	target TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	request_id TEXT NOT NULL, 
	outcome TEXT, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (target, actor, "key")
);
INSERT INTO "_receipts" VALUES('depot.shelf/a','4c1029697ee358715d3a14a2add817c4','first','331e85bfdd14dd44cfc0426f084d2763e2587050262afb76770538b1062774f5','6474846c8b296b0562121a45ffbc4d2b','["handled", "depot.stock", "{\"count\":1}", 1]',1767225611039384);
CREATE TABLE _restores (
	at BIGINT NOT NULL, 
	backup_at BIGINT NOT NULL, 
	position BIGINT NOT NULL, 
	is_announced SMALLINT NOT NULL, 
	PRIMARY KEY (at)
);
CREATE TABLE _rows_readings (
	_source BIGINT NOT NULL, 
	_number BIGINT NOT NULL, 
	_label BIGINT NOT NULL, 
	_sequence BIGINT NOT NULL, 
	_time TEXT NOT NULL, 
	value DOUBLE, 
	sent_value DOUBLE, 
	PRIMARY KEY (_source, _time, _number)
)
 WITHOUT ROWID

;
INSERT INTO "_rows_readings" VALUES(1,1,1,2,'2026-01-01T00:00:00.000Z',277.0,277.0);
INSERT INTO "_rows_readings" VALUES(1,2,2,2,'2026-01-01T00:00:00.000Z',280.0,280.0);
INSERT INTO "_rows_readings" VALUES(1,3,1,3,'2026-01-01T00:00:00.001Z',277.0,277.0);
INSERT INTO "_rows_readings" VALUES(1,4,2,3,'2026-01-01T00:00:00.001Z',280.0,280.0);
INSERT INTO "_rows_readings" VALUES(1,5,1,4,'2026-01-01T00:00:00.002Z',277.0,277.0);
INSERT INTO "_rows_readings" VALUES(1,6,2,4,'2026-01-01T00:00:00.002Z',280.0,280.0);
CREATE TABLE _segments (
	table_name TEXT NOT NULL, 
	period BIGINT NOT NULL, 
	source BIGINT NOT NULL, 
	rows BIGINT NOT NULL, 
	bytes BIGINT NOT NULL, 
	first_number BIGINT NOT NULL, 
	first_sequence BIGINT NOT NULL, 
	last_number BIGINT NOT NULL, 
	last_at BIGINT NOT NULL, 
	min_time TEXT NOT NULL, 
	max_time TEXT NOT NULL, 
	PRIMARY KEY (table_name, period, source)
)
 WITHOUT ROWID

;
INSERT INTO "_segments" VALUES('readings',1767225600000000,1,6,456,1,2,6,1767225611071207,'2026-01-01T00:00:00.000Z','2026-01-01T00:00:00.002Z');
CREATE TABLE _sign_ins (
	name TEXT NOT NULL, 
	tries INTEGER NOT NULL, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE _sources (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	table_name TEXT NOT NULL, 
	neuron TEXT, 
	name TEXT
);
INSERT INTO "_sources" VALUES(1,'readings','sensors.device/42','42');
CREATE TABLE _tables (
	name TEXT NOT NULL, 
	type TEXT NOT NULL, 
	definition TEXT NOT NULL, 
	backfilled BIGINT, 
	PRIMARY KEY (name)
);
INSERT INTO "_tables" VALUES('readings','sensors.device','{"name": "readings", "columns": [["sensor", "text", true, false, false], ["value", "real", false, true, false], ["unit", "text", true, true, false], ["carried", "boolean", true, false, false], ["node", "text", true, false, false], ["state", "text", true, false, false], ["token", "text", true, false, false], ["sent_value", "real", false, true, true]], "time": "sensed_at", "order": ["device", "sensor", "sensed_at", "value", "unit", "carried", "node", "state", "token", "neuron", "sequence", "sent_value"], "name_column": "device", "indexes": [], "latest": ["sensor"], "hourly": ["sensor", "unit", "token"], "inherits_retention": true}',NULL);
CREATE TABLE _tokens (
	digest TEXT NOT NULL, 
	principal TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	may_decide SMALLINT NOT NULL, 
	expires_at BIGINT, 
	PRIMARY KEY (digest)
);
INSERT INTO "_tokens" VALUES('aa89db04a595f78cd7ce32ac2e67b269d7a4b8c39a420d5e1c3ec94d2852b924','4c1029697ee358715d3a14a2add817c4',1767225600000001,'2900f2eb875c5680e8017a9f2a483207','token','local',1,NULL);
INSERT INTO "_tokens" VALUES('5e665c2529d23459848b46a03b9232de3c057d2a8635a613d4557f58d311f352','fdee430d40bd57deeac186cd9790033d',1767225600003097,'ec3ce30d2ade19affe0e13e7bd1ea5dc','token','local',1,NULL);
CREATE TABLE _traffic (
	neuron TEXT NOT NULL, 
	peer TEXT NOT NULL, 
	alias TEXT NOT NULL, 
	method TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	hour BIGINT NOT NULL, 
	entries BIGINT NOT NULL, 
	first_at BIGINT NOT NULL, 
	last_at BIGINT NOT NULL, 
	PRIMARY KEY (neuron, peer, alias, method, outcome, hour)
)
 WITHOUT ROWID

;
INSERT INTO "_traffic" VALUES('depot.shelf/busy','db.client/4c1029697ee358715d3a14a2add817c4.script','depot.note','','handled',490896,2,1767225611039754,1767225611039754);
CREATE TABLE _trimmed (
	neuron TEXT NOT NULL, 
	direction SMALLINT NOT NULL, 
	alias TEXT NOT NULL, 
	entries BIGINT NOT NULL, 
	bytes BIGINT NOT NULL, 
	PRIMARY KEY (neuron, direction, alias)
)
 WITHOUT ROWID

;
INSERT INTO "_trimmed" VALUES('depot.shelf/busy',0,'depot.note',2,143);
CREATE TABLE _views (
	name TEXT NOT NULL, 
	place INTEGER NOT NULL, 
	"query" TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "_views" VALUES('neurons',0,'
            SELECT id AS neuron, type, CAST(substr(id, length(type) + 2) AS text) AS name,
                state AS state, turns, strftime(''%Y-%m-%dT%H:%M:%fZ'', updated_at / 1000 / 1000.0, ''unixepoch'') AS updated_at, version, halted, reason
            FROM _neurons WHERE turns > 0 OR halted IS NOT NULL');
INSERT INTO "_views" VALUES('incoming',1,'
            SELECT neuron, sequence, strftime(''%Y-%m-%dT%H:%M:%fZ'', "at" / 1000 / 1000.0, ''unixepoch'') AS "at", alias, peer AS source, synapse_id, correlation_id, causation_id, actor,
        (SELECT username FROM _principals WHERE _principals.id = actor) AS username,
                outcome, json_extract(error, ''$.reason'') AS error, body AS body, position,
                CAST(duration AS double precision) / 1000 AS duration_ms
            FROM _entries WHERE direction = 0');
INSERT INTO "_views" VALUES('outgoing',2,'
            SELECT neuron, sequence, strftime(''%Y-%m-%dT%H:%M:%fZ'', "at" / 1000 / 1000.0, ''unixepoch'') AS "at", alias, peer AS target, synapse_id, correlation_id, causation_id, actor,
        (SELECT username FROM _principals WHERE _principals.id = actor) AS username,
                outcome IS NOT NULL AS unrouted, body AS body, position
            FROM _entries WHERE direction = 1');
INSERT INTO "_views" VALUES('_all_traffic',3,'
            SELECT peer, neuron, alias, CASE WHEN alias = ''db.capability-requested'' THEN json_extract(body, ''$.method'') ELSE '''' END AS method, outcome, 1 AS entries,
                "at" AS first_at, "at" AS last_at, position
            FROM _entries WHERE direction = 0
            UNION ALL
            SELECT peer, neuron, alias, method, outcome, entries, first_at, last_at, 0 FROM _traffic');
INSERT INTO "_views" VALUES('traffic',4,'
            SELECT peer AS source, neuron AS target, alias, nullif(method, '''') AS method, outcome, entries,
                strftime(''%Y-%m-%dT%H:%M:%fZ'', first_at / 1000 / 1000.0, ''unixepoch'') AS first_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', last_at / 1000 / 1000.0, ''unixepoch'') AS last_at, position
            FROM _all_traffic');
INSERT INTO "_views" VALUES('neuron_types',5,'SELECT type, owner, contract AS contract FROM _declared_types');
INSERT INTO "_views" VALUES('items',6,'SELECT neuron, collection, key, value AS value FROM _items');
INSERT INTO "_views" VALUES('_all_waiting',7,'
            SELECT id, source, target, alias, synapse_id, correlation_id, tries, crashes, last_error, body, coalesce(retry_at, ready_at) AS due_at FROM _deliveries
            UNION ALL
            SELECT id, source, target, alias, synapse_id, correlation_id, tries, crashes, last_error, body, ready_at FROM _delayed WHERE kind != ''alarm''');
INSERT INTO "_views" VALUES('outbox',8,'SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, body AS body, strftime(''%Y-%m-%dT%H:%M:%fZ'', due_at / 1000 / 1000.0, ''unixepoch'') AS due_at FROM _all_waiting');
INSERT INTO "_views" VALUES('alarms',9,'
            SELECT target AS neuron, substr(sender, 7) AS name, strftime(''%Y-%m-%dT%H:%M:%fZ'', ready_at / 1000 / 1000.0, ''unixepoch'') AS due_at, alias,
                body AS body
            FROM _delayed WHERE kind = ''alarm''');
INSERT INTO "_views" VALUES('_all_dead',10,'SELECT id, source, target, alias, synapse_id, correlation_id, tries, crashes, last_error, body, retry_at, (
    WITH RECURSIVE chain (id, source, kind, told_neuron) AS (
        SELECT _dead.id, _dead.source, _dead.kind, _dead.told_neuron
        UNION ALL
        SELECT cause.id, cause.source, cause.kind, cause.told_neuron
        FROM chain JOIN _calls ON _calls.request_id = chain.id
        JOIN _dead AS cause ON cause.id = _calls.turn AND cause.target = _calls.neuron
    )
    SELECT max(CASE WHEN kind = ''call'' AND NOT EXISTS (
        SELECT 1 FROM _calls AS made WHERE made.request_id = chain.id AND NOT EXISTS (
            SELECT 1 FROM _calls AS later WHERE later.neuron = made.neuron AND later.turn = made.turn
                AND later.place > made.place AND later.follows_failure = 1
        )
    ) THEN source ELSE told_neuron END) FROM chain
) AS told, traceback FROM _dead');
INSERT INTO "_views" VALUES('dead_letters',11,'SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, body AS body, strftime(''%Y-%m-%dT%H:%M:%fZ'', retry_at / 1000 / 1000.0, ''unixepoch'') AS "at", told, traceback FROM _all_dead');
INSERT INTO "_views" VALUES('brain_identity',12,'
            SELECT CAST(value AS text) AS id,
                (SELECT strftime(''%Y-%m-%dT%H:%M:%fZ'', value / 1000 / 1000.0, ''unixepoch'') FROM _counters WHERE name = ''created_at'') AS created_at
            FROM _counters WHERE name = ''identity''');
INSERT INTO "_views" VALUES('restores',13,'
            SELECT "at" AS generation, strftime(''%Y-%m-%dT%H:%M:%fZ'', "at" / 1000 / 1000.0, ''unixepoch'') AS "at", strftime(''%Y-%m-%dT%H:%M:%fZ'', backup_at / 1000 / 1000.0, ''unixepoch'') AS backup_at FROM _restores');
INSERT INTO "_views" VALUES('_all_connections',14,'
            SELECT json_extract(value, ''$.connection_id'') AS connection_id, json_extract(value, ''$.source'') AS source,
                json_extract(value, ''$.alias'') AS alias, json_extract(value, ''$.target'') AS target,
                json_extract(value, ''$.transform'') AS transform,
                CAST(json_extract(value, ''$.expires_at'') AS bigint) AS expires_at,
                json_extract(value, ''$.author'') AS author, json_extract(value, ''$.intent'') AS intent, NULL AS module
            FROM _items WHERE neuron = ''db.synapse-graph/main''
            UNION ALL
            SELECT connection_id, source, alias, target, transform, NULL, NULL, NULL, module
            FROM _declared_connections');
INSERT INTO "_views" VALUES('connections',15,'
            SELECT connection_id, source, alias, target, transform, strftime(''%Y-%m-%dT%H:%M:%fZ'', expires_at / 1000 / 1000.0, ''unixepoch'') AS expires_at, author, intent,
                module
            FROM _all_connections WHERE coalesce(strftime(''%Y-%m-%dT%H:%M:%fZ'', expires_at / 1000 / 1000.0, ''unixepoch'') > strftime(''%Y-%m-%dT%H:%M:%fZ'', ''now''), 1 = 1)');
INSERT INTO "_views" VALUES('readings',16,'
        SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value"
        FROM _sources AS s CROSS JOIN _rows_readings AS r CROSS JOIN _labels_readings AS l
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND r._source = s.id AND l._id = r._label');
INSERT INTO "_views" VALUES('latest_readings',17,'
        SELECT "device", "sensor", "sensed_at", "value", "unit", "carried", "node", "state", "token", "neuron", "sequence", "sent_value" FROM (
            SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value",
                row_number() OVER (PARTITION BY s.name, s.neuron, l."sensor" ORDER BY r._time DESC, r._number DESC) AS _place
            FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _rows_readings AS r
            WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND l._source = s.id
                AND r._source = l._source AND r._time = (SELECT _time FROM _rows_readings WHERE _source = l._source AND _label + 0 = l._id
        AND _time <= (
            SELECT _last_time FROM _hours_readings WHERE _label = l._id ORDER BY _hour DESC LIMIT 1)
        ORDER BY _time DESC LIMIT 1) AND r._label + 0 = l._id
        ) AS candidates WHERE _place = 1');
INSERT INTO "_views" VALUES('hourly_readings',18,'
        SELECT s.name AS "device", l."sensor", l."unit", l."token", h._hour AS "hour", s.neuron,
            CAST(min(h."value_min") AS double precision) AS "value_min", CAST(max(h."value_max") AS double precision) AS "value_max", CAST(sum(h."value_sum") / nullif(CAST(sum(h."value_count") AS double precision), 0) AS double precision) AS "value_mean", CAST(min(h."sent_value_min") AS double precision) AS "sent_value_min", CAST(max(h."sent_value_max") AS double precision) AS "sent_value_max", CAST(sum(h."sent_value_sum") / nullif(CAST(sum(h."sent_value_count") AS double precision), 0) AS double precision) AS "sent_value_mean", CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _hours_readings AS h
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, l."sensor", l."unit", l."token", h._hour');
INSERT INTO "_views" VALUES('executions',19,'SELECT * FROM (
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN ''workspace'' ELSE ''private'' END AS scope, ( json_extract(state, ''$.snapshot.worker'') ) AS worker, ( json_extract(state, ''$.snapshot.state'') ) AS state, ( json_extract(state, ''$.snapshot.blocker.kind'') ) AS blocker, ( json_extract(state, ''$.snapshot.blocker.id'') ) AS blocker_id, ( json_extract(state, ''$.snapshot.blocker.text'') ) AS blocker_text, CAST(( json_extract(state, ''$.snapshot.revision'') ) AS bigint) AS revision, CAST(( json_extract(state, ''$.snapshot.attempt_count'') ) AS bigint) AS attempts, ( json_extract(state, ''$.snapshot.cancel_requested'') ) AS cancel_requested, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT state AS _j, ''$.snapshot.goal'' AS _p)) ), ''null'') AS goal, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT state AS _j, ''$.snapshot.result'' AS _p)) ), ''null'') AS result, ( json_extract(state, ''$.snapshot.failure.code'') ) AS failure, ( json_extract(state, ''$.snapshot.failure.reason'') ) AS reason, ( json_extract(state, ''$.snapshot.origin'') ) AS origin, ( json_extract(state, ''$.snapshot.retry_of'') ) AS retry_of, ( json_extract(state, ''$.snapshot.actor'') ) AS actor, ( json_extract(state, ''$.snapshot.username'') ) AS username, strftime(''%Y-%m-%dT%H:%M:%fZ'', ( json_extract(state, ''$.snapshot.started_at'') )) AS started_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', ( json_extract(state, ''$.snapshot.updated_at'') )) AS updated_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', ( json_extract(state, ''$.snapshot.policy.deadline'') )) AS deadline, ( json_extract(state, ''$.snapshot.status'') ) AS status
        FROM neurons WHERE type = ''db.execution'' AND ( json_extract(state, ''$.snapshot.state'') ) IS NOT NULL) WHERE likely(1)');
INSERT INTO "_views" VALUES('operations',20,'SELECT * FROM (
        SELECT neuron AS execution, (( json_extract(value, ''$.key'') )) AS key, ( json_extract(value, ''$.target'') ) AS target, ( json_extract(value, ''$.phase'') ) AS phase, ( json_extract(value, ''$.safe_to_repeat'') ) AS safe_to_repeat, CAST(( json_extract(value, ''$.attempt'') ) AS bigint) AS attempt, CAST(( json_extract(value, ''$.dispatches'') ) AS bigint) AS dispatches, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT value AS _j, ''$.response'' AS _p)) ), ''null'') AS response, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT value AS _j, ''$.hint'' AS _p)) ), ''null'') AS hint, ( json_extract(value, ''$.failure.reason'') ) AS error, ( json_extract(value, ''$.resolution'') ) AS resolution, ( json_extract(value, ''$.resolved_by'') ) AS resolved_by, ( json_extract(value, ''$.summary'') ) AS summary, strftime(''%Y-%m-%dT%H:%M:%fZ'', ( json_extract(value, ''$.updated_at'') )) AS updated_at, coalesce(CAST(( json_extract(value, ''$.round'') ) AS bigint), 1) AS round
        FROM items
        WHERE collection IN (''operations'', ''past'')
            AND substr(neuron, 1, 13) = ''db.execution/'') WHERE likely(1)');
INSERT INTO "_views" VALUES('bad_frames',21,'
        select name as device, bad.key as cause, cast(bad.value as bigint) as frames
        from neurons cross join json_each(state, ''$.bad_frames'') as bad where neurons.type = ''sensors.device''
    ');
INSERT INTO "_views" VALUES('brain_device_tags',22,'SELECT * FROM (
        select name as device, tags.key as tag,  json_extract(json_quote(tags.value), ''$'')  as value
        from neurons cross join json_each(state, ''$.tags'') as tags where neurons.type = ''sensors.device'') WHERE likely(1)');
INSERT INTO "_views" VALUES('devices',23,'SELECT * FROM (
        select cast(device as text) as device, nullif( json_extract(state, ''$.node'') , '''') as node,
            coalesce( json_extract(state, ''$.status'') , ''unheard'') as status, strftime(''%Y-%m-%dT%H:%M:%fZ'', nullif(cast( json_extract(state, ''$.heard_ms'')  as bigint), 0) / 1000.0, ''unixepoch'') as last_heard_at,
            coalesce(cast( json_extract(state, ''$.good_frames'')  as bigint), 0) as good_frames,
            cast(coalesce((select sum(value) from json_each(state, ''$.bad_frames'')), 0) as bigint) as bad_frames, coalesce( json_extract(state, ''$.is_masked'') , 0) as masked,
             json_extract(lease, ''$.identity'')  as identity, strftime(''%Y-%m-%dT%H:%M:%fZ'',  json_extract(lease, ''$.expires_at'') ) as lease_expires_at, coalesce( json_extract(state, ''$.tags'') , ''{}'') as tags
        from(
            select coalesce(name, unheard.key) as device, state, coalesce(own.value, unheard.value) as lease
            from json_each(''[0, 1]'') as side
            left join neurons on side.value = 0 and neurons.type = ''sensors.device''
            left join items own on own.neuron = ''sensors.registry/ids'' and own.collection = ''leases'' and own.key = name
            left join items unheard on side.value = 1
                and unheard.neuron = ''sensors.registry/ids'' and unheard.collection = ''leases''
                and not exists(
                    select 1 from neurons where neuron = ''sensors.device/'' || unheard.key
                )
        ) as devices where device is not null) WHERE likely(1)');
INSERT INTO "_views" VALUES('memories',24,'SELECT * FROM (
    SELECT neuron,  json_extract(value, ''$.namespace'')  AS namespace,  json_extract(value, ''$.key'')  AS key,  json_extract(value, ''$.text'')  AS text,
         (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT value AS _j, ''$.metadata'' AS _p))  AS metadata
    FROM items WHERE substr(neuron, 1, 7) = ''memory/'' AND collection = ''rows'') WHERE likely(1)');
CREATE INDEX calls_by_request ON _calls (request_id);
CREATE INDEX dead_by_age ON _dead (retry_at);
CREATE INDEX dead_by_id ON _dead (id);
CREATE INDEX delayed_by_time ON _delayed (ready_at);
CREATE INDEX set_alarms ON _delayed (target, sender) WHERE kind = 'alarm';
CREATE INDEX deliveries_held ON _deliveries (retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX deliveries_in_order ON _deliveries (target, serial);
CREATE INDEX due_alarms ON _deliveries (target, sender) WHERE kind = 'alarm';
CREATE INDEX entries_by_flow ON _entries (correlation_id);
CREATE UNIQUE INDEX one_entry_per_place ON _entries (neuron, direction, sequence);
CREATE INDEX halted_neurons ON _neurons (id) WHERE halted IS NOT NULL;
CREATE UNIQUE INDEX one_principal_per_username ON _principals (folded_username);
CREATE INDEX receipts_by_age ON _receipts (at);
CREATE INDEX protected_by_expiry ON _protected (expires_at);
CREATE INDEX protected_by_principal ON _protected (principal, size);
CREATE INDEX failing_pairs ON _deliveries (target, sender) WHERE coalesce(retry_at, 0) > 0;
CREATE INDEX delayed_by_flow ON _delayed (correlation_id);
CREATE INDEX dead_by_target ON _dead (target);
CREATE INDEX neurons_by_value ON _indexed (field, value, neuron);
CREATE INDEX erasures_by_age ON _erasures (at);
CREATE UNIQUE INDEX sources_by_neuron ON _sources (neuron, table_name);
CREATE UNIQUE INDEX sources_by_name ON _sources (table_name, name);
CREATE INDEX segments_by_source ON _segments (source);
CREATE INDEX _by_source_readings ON _labels_readings (_source);
CREATE UNIQUE INDEX _by_digest_readings ON _labels_readings (_digest);
CREATE INDEX _by_label_readings ON _hours_readings (_label, _hour);
CREATE VIEW "neurons" AS 
            SELECT id AS neuron, type, CAST(substr(id, length(type) + 2) AS text) AS name,
                state AS state, turns, strftime('%Y-%m-%dT%H:%M:%fZ', updated_at / 1000 / 1000.0, 'unixepoch') AS updated_at, version, halted, reason
            FROM _neurons WHERE turns > 0 OR halted IS NOT NULL;
CREATE VIEW "incoming" AS 
            SELECT neuron, sequence, strftime('%Y-%m-%dT%H:%M:%fZ', "at" / 1000 / 1000.0, 'unixepoch') AS "at", alias, peer AS source, synapse_id, correlation_id, causation_id, actor,
        (SELECT username FROM _principals WHERE _principals.id = actor) AS username,
                outcome, json_extract(error, '$.reason') AS error, body AS body, position,
                CAST(duration AS double precision) / 1000 AS duration_ms
            FROM _entries WHERE direction = 0;
CREATE VIEW "outgoing" AS 
            SELECT neuron, sequence, strftime('%Y-%m-%dT%H:%M:%fZ', "at" / 1000 / 1000.0, 'unixepoch') AS "at", alias, peer AS target, synapse_id, correlation_id, causation_id, actor,
        (SELECT username FROM _principals WHERE _principals.id = actor) AS username,
                outcome IS NOT NULL AS unrouted, body AS body, position
            FROM _entries WHERE direction = 1;
CREATE VIEW "_all_traffic" AS 
            SELECT peer, neuron, alias, CASE WHEN alias = 'db.capability-requested' THEN json_extract(body, '$.method') ELSE '' END AS method, outcome, 1 AS entries,
                "at" AS first_at, "at" AS last_at, position
            FROM _entries WHERE direction = 0
            UNION ALL
            SELECT peer, neuron, alias, method, outcome, entries, first_at, last_at, 0 FROM _traffic;
CREATE VIEW "traffic" AS 
            SELECT peer AS source, neuron AS target, alias, nullif(method, '') AS method, outcome, entries,
                strftime('%Y-%m-%dT%H:%M:%fZ', first_at / 1000 / 1000.0, 'unixepoch') AS first_at, strftime('%Y-%m-%dT%H:%M:%fZ', last_at / 1000 / 1000.0, 'unixepoch') AS last_at, position
            FROM _all_traffic;
CREATE VIEW "neuron_types" AS SELECT type, owner, contract AS contract FROM _declared_types;
CREATE VIEW "items" AS SELECT neuron, collection, key, value AS value FROM _items;
CREATE VIEW "_all_waiting" AS 
            SELECT id, source, target, alias, synapse_id, correlation_id, tries, crashes, last_error, body, coalesce(retry_at, ready_at) AS due_at FROM _deliveries
            UNION ALL
            SELECT id, source, target, alias, synapse_id, correlation_id, tries, crashes, last_error, body, ready_at FROM _delayed WHERE kind != 'alarm';
CREATE VIEW "outbox" AS SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, body AS body, strftime('%Y-%m-%dT%H:%M:%fZ', due_at / 1000 / 1000.0, 'unixepoch') AS due_at FROM _all_waiting;
CREATE VIEW "alarms" AS 
            SELECT target AS neuron, substr(sender, 7) AS name, strftime('%Y-%m-%dT%H:%M:%fZ', ready_at / 1000 / 1000.0, 'unixepoch') AS due_at, alias,
                body AS body
            FROM _delayed WHERE kind = 'alarm';
CREATE VIEW "_all_dead" AS SELECT id, source, target, alias, synapse_id, correlation_id, tries, crashes, last_error, body, retry_at, (
    WITH RECURSIVE chain (id, source, kind, told_neuron) AS (
        SELECT _dead.id, _dead.source, _dead.kind, _dead.told_neuron
        UNION ALL
        SELECT cause.id, cause.source, cause.kind, cause.told_neuron
        FROM chain JOIN _calls ON _calls.request_id = chain.id
        JOIN _dead AS cause ON cause.id = _calls.turn AND cause.target = _calls.neuron
    )
    SELECT max(CASE WHEN kind = 'call' AND NOT EXISTS (
        SELECT 1 FROM _calls AS made WHERE made.request_id = chain.id AND NOT EXISTS (
            SELECT 1 FROM _calls AS later WHERE later.neuron = made.neuron AND later.turn = made.turn
                AND later.place > made.place AND later.follows_failure = 1
        )
    ) THEN source ELSE told_neuron END) FROM chain
) AS told, traceback FROM _dead;
CREATE VIEW "dead_letters" AS SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, body AS body, strftime('%Y-%m-%dT%H:%M:%fZ', retry_at / 1000 / 1000.0, 'unixepoch') AS "at", told, traceback FROM _all_dead;
CREATE VIEW "brain_identity" AS 
            SELECT CAST(value AS text) AS id,
                (SELECT strftime('%Y-%m-%dT%H:%M:%fZ', value / 1000 / 1000.0, 'unixepoch') FROM _counters WHERE name = 'created_at') AS created_at
            FROM _counters WHERE name = 'identity';
CREATE VIEW "restores" AS 
            SELECT "at" AS generation, strftime('%Y-%m-%dT%H:%M:%fZ', "at" / 1000 / 1000.0, 'unixepoch') AS "at", strftime('%Y-%m-%dT%H:%M:%fZ', backup_at / 1000 / 1000.0, 'unixepoch') AS backup_at FROM _restores;
CREATE VIEW "_all_connections" AS 
            SELECT json_extract(value, '$.connection_id') AS connection_id, json_extract(value, '$.source') AS source,
                json_extract(value, '$.alias') AS alias, json_extract(value, '$.target') AS target,
                json_extract(value, '$.transform') AS transform,
                CAST(json_extract(value, '$.expires_at') AS bigint) AS expires_at,
                json_extract(value, '$.author') AS author, json_extract(value, '$.intent') AS intent, NULL AS module
            FROM _items WHERE neuron = 'db.synapse-graph/main'
            UNION ALL
            SELECT connection_id, source, alias, target, transform, NULL, NULL, NULL, module
            FROM _declared_connections;
CREATE VIEW "connections" AS 
            SELECT connection_id, source, alias, target, transform, strftime('%Y-%m-%dT%H:%M:%fZ', expires_at / 1000 / 1000.0, 'unixepoch') AS expires_at, author, intent,
                module
            FROM _all_connections WHERE coalesce(strftime('%Y-%m-%dT%H:%M:%fZ', expires_at / 1000 / 1000.0, 'unixepoch') > strftime('%Y-%m-%dT%H:%M:%fZ', 'now'), 1 = 1);
CREATE VIEW "readings" AS 
        SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value"
        FROM _sources AS s CROSS JOIN _rows_readings AS r CROSS JOIN _labels_readings AS l
        WHERE s.table_name = 'readings' AND s.neuron IS NOT NULL AND r._source = s.id AND l._id = r._label;
CREATE VIEW "latest_readings" AS 
        SELECT "device", "sensor", "sensed_at", "value", "unit", "carried", "node", "state", "token", "neuron", "sequence", "sent_value" FROM (
            SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value",
                row_number() OVER (PARTITION BY s.name, s.neuron, l."sensor" ORDER BY r._time DESC, r._number DESC) AS _place
            FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _rows_readings AS r
            WHERE s.table_name = 'readings' AND s.neuron IS NOT NULL AND l._source = s.id
                AND r._source = l._source AND r._time = (SELECT _time FROM _rows_readings WHERE _source = l._source AND _label + 0 = l._id
        AND _time <= (
            SELECT _last_time FROM _hours_readings WHERE _label = l._id ORDER BY _hour DESC LIMIT 1)
        ORDER BY _time DESC LIMIT 1) AND r._label + 0 = l._id
        ) AS candidates WHERE _place = 1;
CREATE VIEW "hourly_readings" AS 
        SELECT s.name AS "device", l."sensor", l."unit", l."token", h._hour AS "hour", s.neuron,
            CAST(min(h."value_min") AS double precision) AS "value_min", CAST(max(h."value_max") AS double precision) AS "value_max", CAST(sum(h."value_sum") / nullif(CAST(sum(h."value_count") AS double precision), 0) AS double precision) AS "value_mean", CAST(min(h."sent_value_min") AS double precision) AS "sent_value_min", CAST(max(h."sent_value_max") AS double precision) AS "sent_value_max", CAST(sum(h."sent_value_sum") / nullif(CAST(sum(h."sent_value_count") AS double precision), 0) AS double precision) AS "sent_value_mean", CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _hours_readings AS h
        WHERE s.table_name = 'readings' AND s.neuron IS NOT NULL AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, l."sensor", l."unit", l."token", h._hour;
CREATE VIEW "executions" AS SELECT * FROM (
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = 'workspace.' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = 'workspace.' THEN 'workspace' ELSE 'private' END AS scope, ( json_extract(state, '$.snapshot.worker') ) AS worker, ( json_extract(state, '$.snapshot.state') ) AS state, ( json_extract(state, '$.snapshot.blocker.kind') ) AS blocker, ( json_extract(state, '$.snapshot.blocker.id') ) AS blocker_id, ( json_extract(state, '$.snapshot.blocker.text') ) AS blocker_text, CAST(( json_extract(state, '$.snapshot.revision') ) AS bigint) AS revision, CAST(( json_extract(state, '$.snapshot.attempt_count') ) AS bigint) AS attempts, ( json_extract(state, '$.snapshot.cancel_requested') ) AS cancel_requested, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT state AS _j, '$.snapshot.goal' AS _p)) ), 'null') AS goal, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT state AS _j, '$.snapshot.result' AS _p)) ), 'null') AS result, ( json_extract(state, '$.snapshot.failure.code') ) AS failure, ( json_extract(state, '$.snapshot.failure.reason') ) AS reason, ( json_extract(state, '$.snapshot.origin') ) AS origin, ( json_extract(state, '$.snapshot.retry_of') ) AS retry_of, ( json_extract(state, '$.snapshot.actor') ) AS actor, ( json_extract(state, '$.snapshot.username') ) AS username, strftime('%Y-%m-%dT%H:%M:%fZ', ( json_extract(state, '$.snapshot.started_at') )) AS started_at, strftime('%Y-%m-%dT%H:%M:%fZ', ( json_extract(state, '$.snapshot.updated_at') )) AS updated_at, strftime('%Y-%m-%dT%H:%M:%fZ', ( json_extract(state, '$.snapshot.policy.deadline') )) AS deadline, ( json_extract(state, '$.snapshot.status') ) AS status
        FROM neurons WHERE type = 'db.execution' AND ( json_extract(state, '$.snapshot.state') ) IS NOT NULL) WHERE likely(1);
CREATE VIEW "operations" AS SELECT * FROM (
        SELECT neuron AS execution, (( json_extract(value, '$.key') )) AS key, ( json_extract(value, '$.target') ) AS target, ( json_extract(value, '$.phase') ) AS phase, ( json_extract(value, '$.safe_to_repeat') ) AS safe_to_repeat, CAST(( json_extract(value, '$.attempt') ) AS bigint) AS attempt, CAST(( json_extract(value, '$.dispatches') ) AS bigint) AS dispatches, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT value AS _j, '$.response' AS _p)) ), 'null') AS response, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT value AS _j, '$.hint' AS _p)) ), 'null') AS hint, ( json_extract(value, '$.failure.reason') ) AS error, ( json_extract(value, '$.resolution') ) AS resolution, ( json_extract(value, '$.resolved_by') ) AS resolved_by, ( json_extract(value, '$.summary') ) AS summary, strftime('%Y-%m-%dT%H:%M:%fZ', ( json_extract(value, '$.updated_at') )) AS updated_at, coalesce(CAST(( json_extract(value, '$.round') ) AS bigint), 1) AS round
        FROM items
        WHERE collection IN ('operations', 'past')
            AND substr(neuron, 1, 13) = 'db.execution/') WHERE likely(1);
CREATE VIEW "bad_frames" AS 
        select name as device, bad.key as cause, cast(bad.value as bigint) as frames
        from neurons cross join json_each(state, '$.bad_frames') as bad where neurons.type = 'sensors.device';
CREATE VIEW "brain_device_tags" AS SELECT * FROM (
        select name as device, tags.key as tag,  json_extract(json_quote(tags.value), '$')  as value
        from neurons cross join json_each(state, '$.tags') as tags where neurons.type = 'sensors.device') WHERE likely(1);
CREATE VIEW "devices" AS SELECT * FROM (
        select cast(device as text) as device, nullif( json_extract(state, '$.node') , '') as node,
            coalesce( json_extract(state, '$.status') , 'unheard') as status, strftime('%Y-%m-%dT%H:%M:%fZ', nullif(cast( json_extract(state, '$.heard_ms')  as bigint), 0) / 1000.0, 'unixepoch') as last_heard_at,
            coalesce(cast( json_extract(state, '$.good_frames')  as bigint), 0) as good_frames,
            cast(coalesce((select sum(value) from json_each(state, '$.bad_frames')), 0) as bigint) as bad_frames, coalesce( json_extract(state, '$.is_masked') , 0) as masked,
             json_extract(lease, '$.identity')  as identity, strftime('%Y-%m-%dT%H:%M:%fZ',  json_extract(lease, '$.expires_at') ) as lease_expires_at, coalesce( json_extract(state, '$.tags') , '{}') as tags
        from(
            select coalesce(name, unheard.key) as device, state, coalesce(own.value, unheard.value) as lease
            from json_each('[0, 1]') as side
            left join neurons on side.value = 0 and neurons.type = 'sensors.device'
            left join items own on own.neuron = 'sensors.registry/ids' and own.collection = 'leases' and own.key = name
            left join items unheard on side.value = 1
                and unheard.neuron = 'sensors.registry/ids' and unheard.collection = 'leases'
                and not exists(
                    select 1 from neurons where neuron = 'sensors.device/' || unheard.key
                )
        ) as devices where device is not null) WHERE likely(1);
CREATE VIEW "memories" AS SELECT * FROM (
    SELECT neuron,  json_extract(value, '$.namespace')  AS namespace,  json_extract(value, '$.key')  AS key,  json_extract(value, '$.text')  AS text,
         (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT value AS _j, '$.metadata' AS _p))  AS metadata
    FROM items WHERE substr(neuron, 1, 7) = 'memory/' AND collection = 'rows') WHERE likely(1);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('_deliveries',38);
INSERT INTO "sqlite_sequence" VALUES('_delayed',10);
INSERT INTO "sqlite_sequence" VALUES('_entries',94);
INSERT INTO "sqlite_sequence" VALUES('_dead',1);
INSERT INTO "sqlite_sequence" VALUES('_sources',1);
INSERT INTO "sqlite_sequence" VALUES('_labels_readings',2);
COMMIT;
