BEGIN TRANSACTION;
CREATE TABLE _calls (
	neuron TEXT NOT NULL, 
	turn TEXT NOT NULL, 
	place INTEGER NOT NULL, 
	request TEXT NOT NULL, 
	request_id TEXT NOT NULL, 
	target TEXT NOT NULL, 
	outcome TEXT, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (neuron, turn, place)
);
INSERT INTO "_calls" VALUES('depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying','647484620647bdb8e6a3b7f77970b160',1,'depot.store 1 {"item":"salt"}','6474846206b5a9555ba91faf7a024204','depot.shelf/salt','[["handled", "depot.stock", "{\"count\":1}"], "6474846206e5837ee87a1613e443df78", 1]',1767225600011098);
CREATE TABLE _counters (
	name TEXT NOT NULL, 
	value BIGINT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "_counters" VALUES('membership',3);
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
);
INSERT INTO "_dead" VALUES(1,'6474846c8ee1dfa002e390f0485e2b0b','depot.shelf/a','add817c4e44c8a4c0b01fd6bd5bf','send','depot.fragile',1,'{}','6474846c8ee1dfa002e390f0485e2b0b','db.client/4c1029697ee358715d3a14a2add817c4.script',0,1767225611054622,1767225611054622,'6474846c8ee1dfa002e390f0485e2b0b',NULL,'4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,1,0,'ValueError: It broke.',1767225611055957);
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
INSERT INTO "_declared_types" VALUES('db.execution','dev','{"private": true, "handles": {"db.execution.alarm": null, "db.execution.attempt-accepted": null, "db.execution.attempt-cancelled": null, "db.execution.attempt-failed": null, "db.execution.attempt-progressed": "db.execution.attempt-standing", "db.execution.attempt-succeeded": null, "db.execution.attempt-waiting": null, "db.execution.cancel": "db.execution.snapshot", "db.execution.ended": null, "db.execution.launch": "db.execution.snapshot", "db.execution.prepare-operation": "db.execution.operation-snapshot", "db.execution.read": "db.execution.snapshot", "db.execution.read-operations": "db.execution.operations", "db.execution.relay-operation": "db.execution.operation-snapshot", "db.execution.resolve-operation": "db.execution.snapshot", "db.execution.revoke": null, "db.execution.start": "db.execution.snapshot", "db.execution.transition-operation": null, "db.execution.unblock": "db.execution.snapshot", "db.execution.watch": null, "db.execution.withdraw": null, "db.restored": null}, "broadcasts": {}, "capabilities": [], "emits": ["db.execution.terminal", "db.execution.waiting"], "sends": ["db.execution.ended", "db.execution.enlist", "db.execution.forget", "db.execution.offer", "db.execution.probe", "db.execution.read", "db.execution.stop", "db.execution.terminal", "db.execution.waiting", "db.execution.watch", "db.execution.withdraw"], "calls": []}');
INSERT INTO "_declared_types" VALUES('db.execution.roster','dev','{"private": false, "handles": {"db.execution.enlist": null, "db.execution.sweep": null, "db.workspace.member-removed": null}, "broadcasts": {"db.workspace.member-removed": "main"}, "capabilities": [], "emits": [], "sends": ["db.execution.revoke"], "calls": []}');
INSERT INTO "_declared_types" VALUES('db.execution.worker','dev','{"private": true, "handles": {"db.execution.forget": null, "db.execution.offer": null, "db.execution.probe": "db.execution.attempt-standing", "db.execution.stop": null, "db.execution.tend": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.attempt-accepted", "db.execution.attempt-cancelled", "db.execution.attempt-failed", "db.execution.attempt-progressed", "db.execution.attempt-succeeded", "db.execution.attempt-waiting", "db.execution.prepare-operation", "db.execution.relay-operation", "db.execution.transition-operation"], "calls": []}');
INSERT INTO "_declared_types" VALUES('sensors.device','dev','{"private": false, "handles": {"sensors.check-silence": null, "sensors.frames": null, "sensors.imported-templates": null, "sensors.lease-ended": null, "sensors.take-masking-step": "sensors.masking-step"}, "broadcasts": {}, "capabilities": [], "emits": ["sensors.offline", "sensors.online", "sensors.readings"], "sends": ["sensors.presence"], "calls": []}');
INSERT INTO "_declared_types" VALUES('sensors.registry','dev','{"private": false, "handles": {"sensors.assign-ids": "sensors.ids-assigned", "sensors.imported-lease": null, "sensors.lease-ended": null, "sensors.presence": null, "sensors.release-ids": "sensors.ids-released"}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["sensors.lease-ended"], "calls": []}');
INSERT INTO "_declared_types" VALUES('time.schedule','dev','{"private": true, "handles": {"time.arm-schedule": "time.schedule-armed", "time.cancel-schedule": "time.schedule-cancelled", "time.due": null}, "broadcasts": {}, "capabilities": [], "emits": ["time.schedule-armed", "time.schedule-cancelled", "time.schedule-tick"], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('time.timer','dev','{"private": true, "handles": {"time.cancel-timer": "time.timer-cancelled", "time.due": null, "time.start-timer": "time.timer-scheduled"}, "broadcasts": {}, "capabilities": [], "emits": ["time.timer-cancelled", "time.timer-elapsed", "time.timer-scheduled"], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('ui.button','dev','{"private": true, "handles": {"ui.button-clicked": "ui.button-activated", "ui.copy-element": "ui.element-changed", "ui.fill-element": "ui.element-changed", "ui.offer-buttons": "ui.buttons-offered"}, "broadcasts": {}, "capabilities": [], "emits": ["ui.button-activated", "ui.element-changed"], "sends": ["db.connect", "db.disconnect", "ui.fill-element"], "calls": []}');
INSERT INTO "_declared_types" VALUES('ui.chart','dev','{"private": true, "handles": {"ui.chart-point": null, "ui.configure-chart": "ui.element-changed", "ui.copy-element": "ui.element-changed", "ui.fill-element": "ui.element-changed"}, "broadcasts": {}, "capabilities": [], "emits": ["ui.element-changed"], "sends": ["ui.fill-element"], "calls": []}');
INSERT INTO "_declared_types" VALUES('ui.diagram','dev','{"private": true, "handles": {"ui.configure-diagram": "ui.element-changed", "ui.copy-element": "ui.element-changed", "ui.edge": null, "ui.fill-element": "ui.element-changed", "ui.node": null}, "broadcasts": {}, "capabilities": [], "emits": ["ui.element-changed"], "sends": ["ui.fill-element"], "calls": []}');
INSERT INTO "_declared_types" VALUES('ui.surface','dev','{"private": true, "handles": {"ui.close-surface": "ui.surface-closed", "ui.control-activated": null, "ui.element-changed": null, "ui.note": null, "ui.open-surface": "ui.surface-opened", "ui.publish-surface": "ui.surface-opened", "ui.show-copy": "ui.surface-opened", "ui.timer-card": null}, "broadcasts": {}, "capabilities": [], "emits": ["ui.control-activated", "ui.element-changed", "ui.surface-closed", "ui.surface-opened"], "sends": ["db.connect", "db.disconnect", "ui.copy-element", "ui.show-copy"], "calls": []}');
INSERT INTO "_declared_types" VALUES('db.webhook','dev','{"private": false, "handles": {"db.webhook.deliver": "db.webhook.receipt", "db.webhook.forget": null, "db.webhook.subscribe": "db.webhook.subscribed", "db.webhook.unsubscribe": "db.webhook.unsubscribed"}, "broadcasts": {}, "capabilities": [], "emits": ["db.webhook.delivery-accepted", "db.webhook.delivery-conflict", "db.webhook.delivery-duplicate"], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('depot.shelf','dev','{"private": false, "handles": {"depot.fragile": null, "depot.note": null, "depot.store": "depot.stock", "sensors.readings": null, "time.schedule-tick": null, "time.timer-elapsed": null}, "broadcasts": {}, "capabilities": ["mend", "plan", "read_notes"], "emits": [], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('depot.clerk','dev','{"private": true, "handles": {"depot.reorder": null}, "broadcasts": {}, "capabilities": ["delegate"], "emits": [], "sends": ["depot.reorder", "depot.store"], "calls": []}');
INSERT INTO "_declared_types" VALUES('depot.ship','dev','{"private": true, "handles": {"db.execution.forget": null, "db.execution.offer": null, "db.execution.probe": "db.execution.attempt-standing", "db.execution.stop": null, "db.execution.tend": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.attempt-accepted", "db.execution.attempt-cancelled", "db.execution.attempt-failed", "db.execution.attempt-progressed", "db.execution.attempt-succeeded", "db.execution.attempt-waiting", "db.execution.prepare-operation", "db.execution.relay-operation", "db.execution.transition-operation"], "calls": []}');
INSERT INTO "_declared_types" VALUES('ai.model','dev','{"private": true, "handles": {"ai.generate": "ai.generated"}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('ai.assistant','dev','{"private": true, "handles": {"db.execution.forget": null, "db.execution.offer": null, "db.execution.probe": "db.execution.attempt-standing", "db.execution.stop": null, "db.execution.tend": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.attempt-accepted", "db.execution.attempt-cancelled", "db.execution.attempt-failed", "db.execution.attempt-progressed", "db.execution.attempt-succeeded", "db.execution.attempt-waiting", "db.execution.prepare-operation", "db.execution.relay-operation", "db.execution.transition-operation"], "calls": []}');
INSERT INTO "_declared_types" VALUES('behavior','dev','{"private": false, "handles": {"behavior.activate": "behavior.revision-changed", "behavior.decide": "behavior.revision-changed", "behavior.propose": "behavior.revision-changed", "behavior.read-active": "behavior.active", "behavior.review": "behavior.reviewed", "behavior.revoke": "behavior.revision-changed", "behavior.roll-back": "behavior.revision-changed", "behavior.track": null}, "broadcasts": {}, "capabilities": [], "emits": ["behavior.revision-changed"], "sends": ["db.execution.cancel"], "calls": []}');
INSERT INTO "_declared_types" VALUES('behavior.runner','dev','{"private": true, "handles": {"behavior.consent": "behavior.consented", "behavior.ran.finished": null, "behavior.read-consent": "behavior.consented", "behavior.run": "behavior.run-started"}, "broadcasts": {}, "capabilities": [], "emits": ["behavior.ran"], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('behavior.script','dev','{"private": true, "handles": {"db.execution.forget": null, "db.execution.offer": null, "db.execution.probe": "db.execution.attempt-standing", "db.execution.stop": null, "db.execution.tend": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.attempt-accepted", "db.execution.attempt-cancelled", "db.execution.attempt-failed", "db.execution.attempt-progressed", "db.execution.attempt-succeeded", "db.execution.attempt-waiting", "db.execution.prepare-operation", "db.execution.relay-operation", "db.execution.transition-operation"], "calls": []}');
INSERT INTO "_declared_types" VALUES('chat','dev','{"private": true, "handles": {"chat.bind-responder": "chat.responder-bound", "chat.cancel-turn": "chat.turn-lifecycle", "chat.delete-messages": "chat.messages-deleted", "chat.read-transcript-request": "chat.transcript-read", "chat.read-turn": "chat.turn-read", "chat.send-message": "chat.turn-accepted", "chat.show-cards": "chat.cards-shown", "chat.watch-execution": null, "db.execution.terminal": null, "db.execution.waiting": null, "ui.button-activated": null, "ui.note": null, "ui.timer-card": null}, "broadcasts": {}, "capabilities": [], "emits": ["chat.messages-deleted", "chat.noted", "chat.responded", "chat.turn-lifecycle", "chat.user-messaged"], "sends": ["db.connect", "db.disconnect", "db.execution.cancel", "db.execution.read", "db.execution.start", "db.execution.unblock", "ui.offer-buttons"], "calls": []}');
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
);
INSERT INTO "_delayed" VALUES(6,'6474846c89c98eecff7b118e820865d6','db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','alarm:next','alarm','db.execution.alarm',1,'{"event":"forget"}','6474846c89c98eecff7b118e820865d6','db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',0,1767225611033752,1769817611032438,'6474846c87f763f2c7a2bfb4e4e301cf','6474846c897761491759edc372ae2244',NULL,1,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "_delayed" VALUES(7,'6474846c8e857d3496fd35d0adf20806','depot.shelf/a','depot.shelf/a','send','depot.note',1,'{"text":"delayed"}','6474846c8e857d3496fd35d0adf20806','depot.shelf/a',3,1767225611053143,1767232811053143,'6474846c8e114cf71a92a0d3ae36b56f','6474846c8e114cf71a92a0d3ae36b56f','4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "_delayed" VALUES(8,'6474846c8e857e5237176e84d977e993','depot.shelf/a','alarm:audit','alarm','depot.note',1,'{"text":"alarm"}','6474846c8e857e5237176e84d977e993','depot.shelf/a',0,1767225611053143,1767229211053143,'6474846c8e114cf71a92a0d3ae36b56f','6474846c8e114cf71a92a0d3ae36b56f','4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "_delayed" VALUES(9,'6474846c90ac31d89cdf5a865306f3f5','time.timer/4c1029697ee358715d3a14a2add817c4.tea','alarm:due','alarm','time.due',1,'{"generation":1}','6474846c90ac31d89cdf5a865306f3f5','time.timer/4c1029697ee358715d3a14a2add817c4.tea',0,1767225611061955,1767231011059952,'6474846c902ef4c1d7a12e1bbcfcfe61','6474846c902ef4c1d7a12e1bbcfcfe61','4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "_delayed" VALUES(10,'6474846c91aa0b491dfc83524562be7f','time.schedule/4c1029697ee358715d3a14a2add817c4.daily','alarm:due','alarm','time.due',1,'{"generation":1}','6474846c91aa0b491dfc83524562be7f','time.schedule/4c1029697ee358715d3a14a2add817c4.daily',0,1767225611066016,1767312011065640,'6474846c9192724db452d8d9312e0d66','6474846c9192724db452d8d9312e0d66','4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "_delayed" VALUES(11,'6474846c934ffa281fdb8b3206d599e8','sensors.device/42','alarm:silence','alarm','sensors.check-silence',1,'{}','6474846c934ffa281fdb8b3206d599e8','sensors.device/42',0,1767225611072767,1767225911070000,'6474846c92c4a68e4744c4d98344bab6','6474846c92c4a68e4744c4d98344bab6',NULL,1,NULL,NULL,0,0,NULL,NULL);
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
);
INSERT INTO "_deliveries" VALUES(2,'647484620647bdb8e6a3b7f77970b160','depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying','9790033dce655885c95f197468a1','send','depot.reorder',1,'{"shelf":"salt"}','647484620647bdb8e6a3b7f77970b160','db.client/fdee430d40bd57deeac186cd9790033d.script',0,1767225600009340,1767225600009340,'647484620647bdb8e6a3b7f77970b160',NULL,'fdee430d40bd57deeac186cd9790033d',1,NULL,NULL,0,0,NULL,1767236400012720);
INSERT INTO "_deliveries" VALUES(6,'6474846b8f15148223a7711a81332876','depot.clerk/fdee430d40bd57deeac186cd9790033d.told','depot.shelf/rice','reply','depot.stock',1,'{"count":1}','6474846b8f15148223a7711a81332876','depot.shelf/rice',1,1767225610006865,1767225610006865,'64748462047ad4dda0f3b97ae276f6c7','64748462057def7242485e3a0a5d2f34','fdee430d40bd57deeac186cd9790033d',2,NULL,'depot.store 1 {"item":"rice"}',0,0,NULL,NULL);
INSERT INTO "_deliveries" VALUES(7,'6474846b8f151184c17c627923c6612f','depot.clerk/fdee430d40bd57deeac186cd9790033d.told','depot.shelf/rice','failure','db.route-outcome',1,'{"delivery":"64748462057de67a7c65c1e582e2e662","alias":"depot.reorder","receiver":"depot.shelf/rice","kind":"refused","code":"unhandled","reason":"depot.shelf has no handler for ''depot.reorder''.","fix":"Did you mean depot.store? Choose from: depot.fragile, depot.note, depot.store, sensors.readings, time.schedule-tick, time.timer-elapsed."}','6474846b8f151184c17c627923c6612f','depot.shelf/rice',0,1767225610006865,1767225610006865,'64748462047ad4dda0f3b97ae276f6c7','64748462057de67a7c65c1e582e2e662','fdee430d40bd57deeac186cd9790033d',2,NULL,'depot.reorder 1 {"shelf":"rice"}',0,0,NULL,NULL);
INSERT INTO "_deliveries" VALUES(35,'6474846c8f2ba128408bd30435b4221e','depot.shelf/paused','add817c4e44c8a4c0b01fd6bd5bf','send','depot.note',1,'{"text":"one"}','6474846c8f2ba128408bd30435b4221e','db.client/4c1029697ee358715d3a14a2add817c4.script',0,1767225611055803,1767225611055803,'6474846c8f2ba128408bd30435b4221e',NULL,'4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "_deliveries" VALUES(36,'6474846c8f2bb7e173581a8146743741','depot.shelf/paused','add817c4e44c8a4c0b01fd6bd5bf','send','depot.note',1,'{"text":"two"}','6474846c8f2bb7e173581a8146743741','db.client/4c1029697ee358715d3a14a2add817c4.script',0,1767225611055803,1767225611055803,'6474846c8f2bb7e173581a8146743741',NULL,'4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "_deliveries" VALUES(37,'6474846c8f2bbff0a425799aa905d750','depot.shelf/paused','add817c4e44c8a4c0b01fd6bd5bf','send','depot.note',1,'{"text":"three"}','6474846c8f2bbff0a425799aa905d750','db.client/4c1029697ee358715d3a14a2add817c4.script',0,1767225611055803,1767225611055803,'6474846c8f2bbff0a425799aa905d750',NULL,'4c1029697ee358715d3a14a2add817c4',1,NULL,NULL,0,0,NULL,NULL);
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
);
INSERT INTO "_entries" VALUES(1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told',0,1,1767225600006110,'db.capability-requested',1,'db.client/fdee430d40bd57deeac186cd9790033d.script','64748462047ad4dda0f3b97ae276f6c7','64748462047ad4dda0f3b97ae276f6c7',NULL,'fdee430d40bd57deeac186cd9790033d','handled',NULL,'{"method":"delegate","arguments":{"shelf":"rice"}}');
INSERT INTO "_entries" VALUES(2,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told',1,1,1767225600006110,'depot.store',1,'depot.shelf/rice','64748462057def7242485e3a0a5d2f34','64748462047ad4dda0f3b97ae276f6c7','64748462047ad4dda0f3b97ae276f6c7','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"item":"rice"}');
INSERT INTO "_entries" VALUES(3,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told',1,2,1767225600006110,'depot.reorder',1,'depot.shelf/rice','64748462057de67a7c65c1e582e2e662','64748462047ad4dda0f3b97ae276f6c7','64748462047ad4dda0f3b97ae276f6c7','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"shelf":"rice"}');
INSERT INTO "_entries" VALUES(4,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told',1,3,1767225600006110,'db.capability-completed',1,'db.client/fdee430d40bd57deeac186cd9790033d.script','64748462057ded47c8a70639eb1167b3','64748462047ad4dda0f3b97ae276f6c7','64748462047ad4dda0f3b97ae276f6c7','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"request":"64748462047ad4dda0f3b97ae276f6c7","result":null}');
INSERT INTO "_entries" VALUES(5,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told',0,2,1767225600008050,'db.pause',1,'db.client/fdee430d40bd57deeac186cd9790033d.script','6474846205f70732bb9476518aa5dc70','6474846205f70732bb9476518aa5dc70',NULL,'fdee430d40bd57deeac186cd9790033d','handled',NULL,'{}');
INSERT INTO "_entries" VALUES(6,'depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying',1,1,1767225600011098,'depot.store',1,'depot.shelf/salt','6474846206b5a9555ba91faf7a024204','647484620647bdb8e6a3b7f77970b160','647484620647bdb8e6a3b7f77970b160','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"item":"salt"}');
INSERT INTO "_entries" VALUES(7,'depot.shelf/salt',0,1,1767225600011864,'depot.store',1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying','6474846206b5a9555ba91faf7a024204','647484620647bdb8e6a3b7f77970b160','647484620647bdb8e6a3b7f77970b160','fdee430d40bd57deeac186cd9790033d','handled',NULL,'{"item":"salt"}');
INSERT INTO "_entries" VALUES(8,'depot.shelf/salt',1,1,1767225600011864,'depot.stock',1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying','6474846206e5837ee87a1613e443df78','647484620647bdb8e6a3b7f77970b160','6474846206b5a9555ba91faf7a024204','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"count":1}');
INSERT INTO "_entries" VALUES(9,'depot.shelf/rice',0,1,1767225610006865,'depot.store',1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told','64748462057def7242485e3a0a5d2f34','64748462047ad4dda0f3b97ae276f6c7','64748462047ad4dda0f3b97ae276f6c7','fdee430d40bd57deeac186cd9790033d','handled',NULL,'{"item":"rice"}');
INSERT INTO "_entries" VALUES(10,'depot.shelf/rice',1,1,1767225610006865,'depot.stock',1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told','6474846b8f15148223a7711a81332876','64748462047ad4dda0f3b97ae276f6c7','64748462057def7242485e3a0a5d2f34','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"count":1}');
INSERT INTO "_entries" VALUES(11,'depot.shelf/rice',0,2,1767225610006865,'depot.reorder',1,'depot.clerk/fdee430d40bd57deeac186cd9790033d.told','64748462057de67a7c65c1e582e2e662','64748462047ad4dda0f3b97ae276f6c7','64748462047ad4dda0f3b97ae276f6c7','fdee430d40bd57deeac186cd9790033d','refused','{"delivery":"64748462057de67a7c65c1e582e2e662","alias":"depot.reorder","receiver":"depot.shelf/rice","kind":"refused","code":"unhandled","reason":"depot.shelf has no handler for ''depot.reorder''.","fix":"Did you mean depot.store? Choose from: depot.fragile, depot.note, depot.store, sensors.readings, time.schedule-tick, time.timer-elapsed."}','{"shelf":"rice"}');
INSERT INTO "_entries" VALUES(12,'ui.chart/4c1029697ee358715d3a14a2add817c4.sales',0,1,1767225611015224,'ui.chart-point',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c84e74941ff6057a277b5b423','6474846c84e74941ff6057a277b5b423',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"series":"","label":"May","value":3.0}');
INSERT INTO "_entries" VALUES(13,'ui.chart/4c1029697ee358715d3a14a2add817c4.sales',1,1,1767225611015224,'ui.element-changed',1,NULL,'6474846c85438fb988561712e8e5216a','6474846c84e74941ff6057a277b5b423','6474846c84e74941ff6057a277b5b423','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"element":"ui.chart/4c1029697ee358715d3a14a2add817c4.sales","revision":1}');
INSERT INTO "_entries" VALUES(14,'ui.button/4c1029697ee358715d3a14a2add817c4.choice',1,1,1767225611015631,'db.connect',1,'db.synapse-graph/main','6474846c855cf9a1cf6a659eb4862b21','6474846c8507cc0ef178a1bb6eeca1a4','6474846c8507cc0ef178a1bb6eeca1a4','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"connection_id":"ui.button 9989f0bf016529b0739e","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer."}');
INSERT INTO "_entries" VALUES(15,'db.synapse-graph/main',0,1,1767225611017637,'db.connect',1,'ui.button/4c1029697ee358715d3a14a2add817c4.choice','6474846c855cf9a1cf6a659eb4862b21','6474846c8507cc0ef178a1bb6eeca1a4','6474846c8507cc0ef178a1bb6eeca1a4','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"connection_id":"ui.button 9989f0bf016529b0739e","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer."}');
INSERT INTO "_entries" VALUES(16,'db.synapse-graph/main',1,1,1767225611017637,'db.connected',1,'ui.button/4c1029697ee358715d3a14a2add817c4.choice','6474846c85da54f6259f4329e6f4590b','6474846c8507cc0ef178a1bb6eeca1a4','6474846c855cf9a1cf6a659eb4862b21','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"connection_id":"ui.button 9989f0bf016529b0739e","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer.","warnings":[],"scope":"private"}');
INSERT INTO "_entries" VALUES(17,'ui.button/4c1029697ee358715d3a14a2add817c4.choice',0,1,1767225611018673,'ui.offer-buttons',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8507cc0ef178a1bb6eeca1a4','6474846c8507cc0ef178a1bb6eeca1a4',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"buttons":[{"button_id":"yes","label":"Yes","action":"agreed","expires_at":null}],"text":"","repeatable":false,"target":"chat/main","transform":null,"offer_id":"go"}');
INSERT INTO "_entries" VALUES(18,'ui.button/4c1029697ee358715d3a14a2add817c4.choice',0,2,1767225611018673,'db.connected',1,'db.synapse-graph/main','6474846c85da54f6259f4329e6f4590b','6474846c8507cc0ef178a1bb6eeca1a4','6474846c855cf9a1cf6a659eb4862b21','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"connection_id":"ui.button 9989f0bf016529b0739e","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer.","warnings":[],"scope":"private"}');
INSERT INTO "_entries" VALUES(19,'ui.button/4c1029697ee358715d3a14a2add817c4.choice',1,2,1767225611018673,'ui.element-changed',1,NULL,'6474846c861b112ebad640fb19488dec','6474846c8507cc0ef178a1bb6eeca1a4','6474846c8507cc0ef178a1bb6eeca1a4','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"element":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","revision":1}');
INSERT INTO "_entries" VALUES(20,'ui.button/4c1029697ee358715d3a14a2add817c4.choice',1,3,1767225611018673,'ui.buttons-offered',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c861b1af1d9b8a714e61a441c','6474846c8507cc0ef178a1bb6eeca1a4','6474846c8507cc0ef178a1bb6eeca1a4','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"button":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","offer_id":"go"}');
INSERT INTO "_entries" VALUES(21,'memory/4c1029697ee358715d3a14a2add817c4.main',0,1,1767225611020913,'memory.store-vector',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8680d2ca6308795f4a02b853','6474846c8680d2ca6308795f4a02b853',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"namespace":"main","key":"tea","text":"green tea is on the top shelf","metadata":{},"payload":null}');
INSERT INTO "_entries" VALUES(22,'memory/4c1029697ee358715d3a14a2add817c4.main',1,1,1767225611020913,'memory.vector-stored',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c86a715a919c78df48f4ff31e','6474846c8680d2ca6308795f4a02b853','6474846c8680d2ca6308795f4a02b853','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"namespace":"main","key":"tea"}');
INSERT INTO "_entries" VALUES(23,'memory/4c1029697ee358715d3a14a2add817c4.main',0,2,1767225611024946,'memory.store-vector',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c86df62b876e962c290096ac4','6474846c86df62b876e962c290096ac4',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"namespace":"main","key":"van","text":"the van needs new tyres","metadata":{},"payload":null}');
INSERT INTO "_entries" VALUES(24,'memory/4c1029697ee358715d3a14a2add817c4.main',1,2,1767225611024946,'memory.vector-stored',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c87a329c650f244556f25e2a2','6474846c86df62b876e962c290096ac4','6474846c86df62b876e962c290096ac4','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"namespace":"main","key":"van"}');
INSERT INTO "_entries" VALUES(25,'chat/4c1029697ee358715d3a14a2add817c4.main',0,1,1767225611027212,'chat.send-message',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c87f763f2c7a2bfb4e4e301cf','6474846c87f763f2c7a2bfb4e4e301cf',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"Hello"}');
INSERT INTO "_entries" VALUES(26,'chat/4c1029697ee358715d3a14a2add817c4.main',1,1,1767225611027212,'chat.user-messaged',1,NULL,'6474846c8830c345e9bb17bca3f2c9bf','6474846c87f763f2c7a2bfb4e4e301cf','6474846c87f763f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","sequence":1,"turn_id":"283ff47886a14ec89081f6741cfabafc","text":"Hello","idempotency_key":null}');
INSERT INTO "_entries" VALUES(27,'chat/4c1029697ee358715d3a14a2add817c4.main',1,2,1767225611027212,'chat.turn-lifecycle',1,NULL,'6474846c8830c7a18d723104f77383c1','6474846c87f763f2c7a2bfb4e4e301cf','6474846c87f763f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"283ff47886a14ec89081f6741cfabafc","status":"pending","detail":null,"execution_id":null}');
INSERT INTO "_entries" VALUES(28,'chat/4c1029697ee358715d3a14a2add817c4.main',1,3,1767225611027212,'db.execution.start',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c8830c857dd84f39e71545a13','6474846c87f763f2c7a2bfb4e4e301cf','6474846c87f763f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"worker":"ai.assistant","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"283ff47886a14ec89081f6741cfabafc","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026295Z"},"policy":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","notices":["waiting","terminal"],"retry_of":null}');
INSERT INTO "_entries" VALUES(29,'chat/4c1029697ee358715d3a14a2add817c4.main',1,4,1767225611027212,'chat.turn-lifecycle',1,NULL,'6474846c8830cce10ff18e0242af9fc3','6474846c87f763f2c7a2bfb4e4e301cf','6474846c87f763f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"283ff47886a14ec89081f6741cfabafc","status":"running","detail":null,"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc"}');
INSERT INTO "_entries" VALUES(30,'chat/4c1029697ee358715d3a14a2add817c4.main',1,5,1767225611027212,'chat.turn-accepted',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8830cea78c778ea6eb2083e6','6474846c87f763f2c7a2bfb4e4e301cf','6474846c87f763f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"turn_id":"283ff47886a14ec89081f6741cfabafc","status":"running"}');
INSERT INTO "_entries" VALUES(31,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',0,1,1767225611028965,'db.execution.start',1,'chat/4c1029697ee358715d3a14a2add817c4.main','6474846c8830c857dd84f39e71545a13','6474846c87f763f2c7a2bfb4e4e301cf','6474846c87f763f2c7a2bfb4e4e301cf','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"worker":"ai.assistant","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"283ff47886a14ec89081f6741cfabafc","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026295Z"},"policy":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","notices":["waiting","terminal"],"retry_of":null}');
INSERT INTO "_entries" VALUES(32,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',1,1,1767225611028965,'db.execution.offer',1,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c889e5b8317e0aa3c03983ca8','6474846c87f763f2c7a2bfb4e4e301cf','6474846c8830c857dd84f39e71545a13','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"cursor":{"attempt":1,"revision":1},"started_at":"2026-01-01T00:00:11.027212Z","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"283ff47886a14ec89081f6741cfabafc","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026295Z"},"goal_version":1,"decisions":{}}');
INSERT INTO "_entries" VALUES(33,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',1,2,1767225611028965,'db.execution.snapshot',1,'chat/4c1029697ee358715d3a14a2add817c4.main','6474846c889e5ab0c8f8e3d0d3290a4c','6474846c87f763f2c7a2bfb4e4e301cf','6474846c8830c857dd84f39e71545a13','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"283ff47886a14ec89081f6741cfabafc","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026295Z"},"worker":"ai.assistant","policy":{"maximum_attempts":16,"retry_delay":0.2,"deadline":null},"state":"pending","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.027212Z","updated_at":"2026-01-01T00:00:11.027212Z"}');
INSERT INTO "_entries" VALUES(34,'chat/4c1029697ee358715d3a14a2add817c4.main',0,2,1767225611029217,'db.execution.snapshot',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c889e5ab0c8f8e3d0d3290a4c','6474846c87f763f2c7a2bfb4e4e301cf','6474846c8830c857dd84f39e71545a13','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"283ff47886a14ec89081f6741cfabafc","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026295Z"},"worker":"ai.assistant","policy":{"maximum_attempts":16,"retry_delay":0.2,"deadline":null},"state":"pending","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.027212Z","updated_at":"2026-01-01T00:00:11.027212Z"}');
INSERT INTO "_entries" VALUES(35,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',0,1,1767225611030656,'db.execution.offer',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c889e5b8317e0aa3c03983ca8','6474846c87f763f2c7a2bfb4e4e301cf','6474846c8830c857dd84f39e71545a13','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"cursor":{"attempt":1,"revision":1},"started_at":"2026-01-01T00:00:11.027212Z","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"283ff47886a14ec89081f6741cfabafc","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026295Z"},"goal_version":1,"decisions":{}}');
INSERT INTO "_entries" VALUES(36,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',1,1,1767225611030656,'db.execution.attempt-accepted',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c89080d3f7e5b1e7f9ca5499d','6474846c87f763f2c7a2bfb4e4e301cf','6474846c889e5b8317e0aa3c03983ca8','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"cursor":{"attempt":1,"revision":1}}');
INSERT INTO "_entries" VALUES(37,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',1,2,1767225611030656,'db.execution.prepare-operation',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c890803e755485822de1b372a','6474846c87f763f2c7a2bfb4e4e301cf','6474846c889e5b8317e0aa3c03983ca8','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"cursor":{"attempt":1,"revision":1},"ticket":"8b91f301f1158840.1","operation_key":"step 1","target":"ask_model","request_digest":"a683096011db3975a1e401e33b0047d1","safe_to_repeat":true}');
INSERT INTO "_entries" VALUES(38,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',0,2,1767225611031646,'db.execution.attempt-accepted',1,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c89080d3f7e5b1e7f9ca5499d','6474846c87f763f2c7a2bfb4e4e301cf','6474846c889e5b8317e0aa3c03983ca8','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"cursor":{"attempt":1,"revision":1}}');
INSERT INTO "_entries" VALUES(39,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',0,3,1767225611031646,'db.execution.prepare-operation',1,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c890803e755485822de1b372a','6474846c87f763f2c7a2bfb4e4e301cf','6474846c889e5b8317e0aa3c03983ca8','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"cursor":{"attempt":1,"revision":1},"ticket":"8b91f301f1158840.1","operation_key":"step 1","target":"ask_model","request_digest":"a683096011db3975a1e401e33b0047d1","safe_to_repeat":true}');
INSERT INTO "_entries" VALUES(40,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',1,3,1767225611031646,'db.execution.operation-snapshot',1,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c8945ef7bcda8056c3d15eef7','6474846c87f763f2c7a2bfb4e4e301cf','6474846c890803e755485822de1b372a','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"operation":{"key":"step 1","target":"ask_model","request_digest":"a683096011db3975a1e401e33b0047d1","safe_to_repeat":true,"phase":"dispatched","attempt":1,"dispatches":1,"response":null,"failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:11.030656Z"}}');
INSERT INTO "_entries" VALUES(41,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',0,2,1767225611032438,'db.execution.operation-snapshot',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c8945ef7bcda8056c3d15eef7','6474846c87f763f2c7a2bfb4e4e301cf','6474846c890803e755485822de1b372a','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"operation":{"key":"step 1","target":"ask_model","request_digest":"a683096011db3975a1e401e33b0047d1","safe_to_repeat":true,"phase":"dispatched","attempt":1,"dispatches":1,"response":null,"failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:11.030656Z"}}');
INSERT INTO "_entries" VALUES(42,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',1,3,1767225611032438,'db.execution.transition-operation',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c897768b0cd9d2b7d247a8333','6474846c87f763f2c7a2bfb4e4e301cf','6474846c8945ef7bcda8056c3d15eef7','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"cursor":{"attempt":1,"revision":1},"operation_key":"step 1","phase":"completed","response_payload":[{"text":"Noted.","calls":[],"is_cut":false,"reasoning":[]},null],"failure":null}');
INSERT INTO "_entries" VALUES(43,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',1,4,1767225611032438,'db.execution.attempt-succeeded',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c897761491759edc372ae2244','6474846c87f763f2c7a2bfb4e4e301cf','6474846c8945ef7bcda8056c3d15eef7','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"cursor":{"attempt":1,"revision":1},"cancels":[],"result":{"text":"Noted.","cards":[]},"evidence":[]}');
INSERT INTO "_entries" VALUES(44,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',0,4,1767225611033752,'db.execution.transition-operation',1,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c897768b0cd9d2b7d247a8333','6474846c87f763f2c7a2bfb4e4e301cf','6474846c8945ef7bcda8056c3d15eef7','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"cursor":{"attempt":1,"revision":1},"operation_key":"step 1","phase":"completed","response_payload":[{"text":"Noted.","calls":[],"is_cut":false,"reasoning":[]},null],"failure":null}');
INSERT INTO "_entries" VALUES(45,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',0,5,1767225611033752,'db.execution.attempt-succeeded',1,'ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c897761491759edc372ae2244','6474846c87f763f2c7a2bfb4e4e301cf','6474846c8945ef7bcda8056c3d15eef7','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"cursor":{"attempt":1,"revision":1},"cancels":[],"result":{"text":"Noted.","cards":[]},"evidence":[]}');
INSERT INTO "_entries" VALUES(46,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',1,4,1767225611033752,'db.execution.terminal',1,NULL,'6474846c89c984d21beb37117d41e602','6474846c87f763f2c7a2bfb4e4e301cf','6474846c897761491759edc372ae2244','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc","name":"chat-283ff47886a14ec89081f6741cfabafc","worker":"ai.assistant","state":"succeeded","revision":5,"result":{"text":"Noted.","cards":[]},"failure":null}');
INSERT INTO "_entries" VALUES(47,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc',1,5,1767225611033752,'db.execution.terminal',1,'chat/4c1029697ee358715d3a14a2add817c4.main','6474846c89c98b4e4a84eb038d1fd9b7','6474846c87f763f2c7a2bfb4e4e301cf','6474846c897761491759edc372ae2244','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc","name":"chat-283ff47886a14ec89081f6741cfabafc","worker":"ai.assistant","state":"succeeded","revision":5,"result":{"text":"Noted.","cards":[]},"failure":null}');
INSERT INTO "_entries" VALUES(48,'chat/4c1029697ee358715d3a14a2add817c4.main',0,3,1767225611034524,'db.execution.terminal',1,'db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','6474846c89c98b4e4a84eb038d1fd9b7','6474846c87f763f2c7a2bfb4e4e301cf','6474846c897761491759edc372ae2244','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc","name":"chat-283ff47886a14ec89081f6741cfabafc","worker":"ai.assistant","state":"succeeded","revision":5,"result":{"text":"Noted.","cards":[]},"failure":null}');
INSERT INTO "_entries" VALUES(49,'chat/4c1029697ee358715d3a14a2add817c4.main',1,6,1767225611034524,'chat.responded',1,NULL,'6474846c89f9c5528c25166a1ff39849','6474846c87f763f2c7a2bfb4e4e301cf','6474846c89c98b4e4a84eb038d1fd9b7','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","sequence":2,"turn_id":"283ff47886a14ec89081f6741cfabafc","text":"Noted.","author":"ai.assistant","cards":[]}');
INSERT INTO "_entries" VALUES(50,'chat/4c1029697ee358715d3a14a2add817c4.main',1,7,1767225611034524,'chat.turn-lifecycle',1,NULL,'6474846c89f9c8a5ec188efbd080e66e','6474846c87f763f2c7a2bfb4e4e301cf','6474846c89c98b4e4a84eb038d1fd9b7','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"283ff47886a14ec89081f6741cfabafc","status":"completed","detail":null,"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc"}');
INSERT INTO "_entries" VALUES(51,'chat/4c1029697ee358715d3a14a2add817c4.main',0,4,1767225611036467,'chat.read-turn',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8a5c11526dab775ded65a627','6474846c8a5c11526dab775ded65a627',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"turn_id":"283ff47886a14ec89081f6741cfabafc"}');
INSERT INTO "_entries" VALUES(52,'chat/4c1029697ee358715d3a14a2add817c4.main',1,8,1767225611036467,'chat.turn-read',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8a733ccaf6be1f723405095c','6474846c8a5c11526dab775ded65a627','6474846c8a5c11526dab775ded65a627','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"turn_id":"283ff47886a14ec89081f6741cfabafc","status":"completed","detail":null,"text":"Noted.","cards":[]}');
INSERT INTO "_entries" VALUES(53,'behavior/idle',0,1,1767225611038813,'behavior.propose',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8ac895c20d66cb63789ee60d','6474846c8ac895c20d66cb63789ee60d',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"source":"1 + 1","manifest":{"description":"Does nothing.","input":{},"triggers":[],"fires":{},"emits":[],"tools":{},"run_by":"builder","cpu_seconds":5.0,"memory_mib":64}}');
INSERT INTO "_entries" VALUES(54,'behavior/idle',1,1,1767225611038813,'behavior.revision-changed',1,NULL,'6474846c8b05d9668c1745a79a6a5f92','6474846c8ac895c20d66cb63789ee60d','6474846c8ac895c20d66cb63789ee60d','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"behavior":"idle","revision":"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551","status":"proposed","active":null}');
INSERT INTO "_entries" VALUES(55,'behavior/idle',1,2,1767225611038813,'behavior.revision-changed',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b05d17771eacd0549a3e80e','6474846c8ac895c20d66cb63789ee60d','6474846c8ac895c20d66cb63789ee60d','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"behavior":"idle","revision":"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551","status":"proposed","active":null}');
INSERT INTO "_entries" VALUES(58,'depot.shelf/busy',0,3,1767225611042402,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b3b13df935ddd725129fb7c','6474846c8b3b13df935ddd725129fb7c',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}');
INSERT INTO "_entries" VALUES(59,'depot.shelf/busy',0,4,1767225611042402,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b3b13072f1205544a5308cc','6474846c8b3b13072f1205544a5308cc',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}');
INSERT INTO "_entries" VALUES(60,'depot.shelf/busy',0,5,1767225611042402,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b3b10872fcd81b5d24bace4','6474846c8b3b10872fcd81b5d24bace4',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}');
INSERT INTO "_entries" VALUES(61,'depot.shelf/busy',0,6,1767225611042402,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b3b1a81fb3675b89cdeb3e6','6474846c8b3b1a81fb3675b89cdeb3e6',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}');
INSERT INTO "_entries" VALUES(62,'depot.shelf/busy',0,7,1767225611042402,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b3b111a79fdef7c42930b33','6474846c8b3b111a79fdef7c42930b33',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}');
INSERT INTO "_entries" VALUES(63,'depot.shelf/busy',0,8,1767225611042402,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b3b1c1fadc0da7a16febaa0','6474846c8b3b1c1fadc0da7a16febaa0',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}');
INSERT INTO "_entries" VALUES(64,'depot.shelf/busy',0,9,1767225611042402,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b3b1264e07405eb215663ab','6474846c8b3b1264e07405eb215663ab',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}');
INSERT INTO "_entries" VALUES(65,'depot.shelf/busy',0,10,1767225611042402,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8b3b1d7a09e469e6ec62b2c8','6474846c8b3b1d7a09e469e6ec62b2c8',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"old"}');
INSERT INTO "_entries" VALUES(66,'depot.shelf/a',0,1,1767225611043873,'depot.store',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8bbdfb0562121a45ffbc4d2b','6474846c8bbdfb0562121a45ffbc4d2b',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"item":"tea"}');
INSERT INTO "_entries" VALUES(67,'depot.shelf/a',1,1,1767225611043873,'depot.stock',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8c421b30e5eeac76148b2758','6474846c8bbdfb0562121a45ffbc4d2b','6474846c8bbdfb0562121a45ffbc4d2b','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"count":1}');
INSERT INTO "_entries" VALUES(68,'depot.shelf/a',0,2,1767225611047816,'depot.store',1,'db.client/fdee430d40bd57deeac186cd9790033d.script','6474846c8c8933e2b32c65eacd641bc6','6474846c8c8933e2b32c65eacd641bc6',NULL,'fdee430d40bd57deeac186cd9790033d','handled',NULL,'{"item":"tea"}');
INSERT INTO "_entries" VALUES(69,'depot.shelf/a',1,2,1767225611047816,'depot.stock',1,'db.client/fdee430d40bd57deeac186cd9790033d.script','6474846c8d388864b48d73f1d67e55fd','6474846c8c8933e2b32c65eacd641bc6','6474846c8c8933e2b32c65eacd641bc6','fdee430d40bd57deeac186cd9790033d',NULL,NULL,'{"count":2}');
INSERT INTO "_entries" VALUES(70,'depot.shelf/a',0,3,1767225611052171,'depot.note',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8dd178f0b523ab380db150bc','6474846c8dd178f0b523ab380db150bc',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"text":"{\"id\":\"3c49d76fcfc6e62585940927468ff53d\",\"expires_at\":null}"}');
INSERT INTO "_entries" VALUES(71,'depot.shelf/a',0,4,1767225611053143,'db.capability-requested',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8e114cf71a92a0d3ae36b56f','6474846c8e114cf71a92a0d3ae36b56f',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"method":"plan","arguments":{}}');
INSERT INTO "_entries" VALUES(72,'depot.shelf/a',1,3,1767225611053143,'depot.note',1,'depot.shelf/a','6474846c8e857d3496fd35d0adf20806','6474846c8e114cf71a92a0d3ae36b56f','6474846c8e114cf71a92a0d3ae36b56f','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"text":"delayed"}');
INSERT INTO "_entries" VALUES(73,'depot.shelf/a',1,4,1767225611053143,'db.capability-completed',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8e8579466b5f5241f323ca74','6474846c8e114cf71a92a0d3ae36b56f','6474846c8e114cf71a92a0d3ae36b56f','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"request":"6474846c8e114cf71a92a0d3ae36b56f","result":null}');
INSERT INTO "_entries" VALUES(74,'depot.shelf/paused',0,1,1767225611055126,'db.pause',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8f01404fa3d715c3ca83cdb0','6474846c8f01404fa3d715c3ca83cdb0',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{}');
INSERT INTO "_entries" VALUES(75,'depot.shelf/a',0,5,1767225611055957,'depot.fragile',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8ee1dfa002e390f0485e2b0b','6474846c8ee1dfa002e390f0485e2b0b',NULL,'4c1029697ee358715d3a14a2add817c4','abandoned','{"delivery":"6474846c8ee1dfa002e390f0485e2b0b","alias":"depot.fragile","receiver":"depot.shelf/a","kind":"abandoned","code":"failed","reason":"depot.shelf/a failed on depot.fragile, try 1 of 1: ValueError: It broke."}','{}');
INSERT INTO "_entries" VALUES(76,'db.synapse-graph/main',0,2,1767225611058258,'db.connect',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8f7252c98f6f923c5566a427','6474846c8f7252c98f6f923c5566a427',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"connection_id":null,"source":"time.timer/*","synapse_alias":"time.timer-elapsed","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null}');
INSERT INTO "_entries" VALUES(77,'db.synapse-graph/main',1,2,1767225611058258,'db.connected',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c8fc521515b7c709acb175a5a','6474846c8f7252c98f6f923c5566a427','6474846c8f7252c98f6f923c5566a427','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"connection_id":"time.timer/* time.timer-elapsed depot.shelf/a","source":"time.timer/*","synapse_alias":"time.timer-elapsed","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null,"warnings":[],"scope":"private"}');
INSERT INTO "_entries" VALUES(78,'time.timer/4c1029697ee358715d3a14a2add817c4.tea',0,1,1767225611061955,'time.start-timer',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c902ef4c1d7a12e1bbcfcfe61','6474846c902ef4c1d7a12e1bbcfcfe61',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"duration_seconds":5400.0,"due_at":null,"note":"timer"}');
INSERT INTO "_entries" VALUES(79,'time.timer/4c1029697ee358715d3a14a2add817c4.tea',1,1,1767225611061955,'time.timer-scheduled',1,NULL,'6474846c90ac3a15964a870c7c879b74','6474846c902ef4c1d7a12e1bbcfcfe61','6474846c902ef4c1d7a12e1bbcfcfe61','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"timer":"time.timer/4c1029697ee358715d3a14a2add817c4.tea","generation":1,"scheduled_at":"2026-01-01T00:00:11.059952Z","due_at":"2026-01-01T01:30:11.059952Z","note":"timer"}');
INSERT INTO "_entries" VALUES(80,'time.timer/4c1029697ee358715d3a14a2add817c4.tea',1,2,1767225611061955,'time.timer-scheduled',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c90ac330bd857010255d44936','6474846c902ef4c1d7a12e1bbcfcfe61','6474846c902ef4c1d7a12e1bbcfcfe61','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"timer":"time.timer/4c1029697ee358715d3a14a2add817c4.tea","generation":1,"scheduled_at":"2026-01-01T00:00:11.059952Z","due_at":"2026-01-01T01:30:11.059952Z","note":"timer"}');
INSERT INTO "_entries" VALUES(81,'db.synapse-graph/main',0,3,1767225611064790,'db.connect',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c9136b7143b967378fde3ecab','6474846c9136b7143b967378fde3ecab',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"connection_id":null,"source":"time.schedule/*","synapse_alias":"time.schedule-tick","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null}');
INSERT INTO "_entries" VALUES(82,'db.synapse-graph/main',1,3,1767225611064790,'db.connected',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c915d6bb40426465e3e37952d','6474846c9136b7143b967378fde3ecab','6474846c9136b7143b967378fde3ecab','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"connection_id":"time.schedule/* time.schedule-tick depot.shelf/a","source":"time.schedule/*","synapse_alias":"time.schedule-tick","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null,"warnings":[],"scope":"private"}');
INSERT INTO "_entries" VALUES(83,'time.schedule/4c1029697ee358715d3a14a2add817c4.daily',0,1,1767225611066016,'time.arm-schedule',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c9192724db452d8d9312e0d66','6474846c9192724db452d8d9312e0d66',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"period_seconds":86400.0,"cron":null,"time_zone":null,"note":"tick"}');
INSERT INTO "_entries" VALUES(84,'time.schedule/4c1029697ee358715d3a14a2add817c4.daily',1,1,1767225611066016,'time.schedule-armed',1,NULL,'6474846c91aa0cb65f3f563838701a14','6474846c9192724db452d8d9312e0d66','6474846c9192724db452d8d9312e0d66','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"schedule":"time.schedule/4c1029697ee358715d3a14a2add817c4.daily","generation":1,"next_due":"2026-01-02T00:00:11.065640Z"}');
INSERT INTO "_entries" VALUES(85,'time.schedule/4c1029697ee358715d3a14a2add817c4.daily',1,2,1767225611066016,'time.schedule-armed',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c91aa06d1552116dd2ba4b180','6474846c9192724db452d8d9312e0d66','6474846c9192724db452d8d9312e0d66','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"schedule":"time.schedule/4c1029697ee358715d3a14a2add817c4.daily","generation":1,"next_due":"2026-01-02T00:00:11.065640Z"}');
INSERT INTO "_entries" VALUES(86,'db.synapse-graph/main',0,4,1767225611069574,'db.connect',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c924d46a5f0ec8e6b0b502f43','6474846c924d46a5f0ec8e6b0b502f43',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"connection_id":null,"source":"sensors.device/42","synapse_alias":"sensors.readings","target":"depot.shelf/sensed","transform":null,"expires_at":null,"intent":null}');
INSERT INTO "_entries" VALUES(87,'db.synapse-graph/main',1,4,1767225611069574,'db.connected',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c9288619c0febd845d0dfae43','6474846c924d46a5f0ec8e6b0b502f43','6474846c924d46a5f0ec8e6b0b502f43','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"connection_id":"sensors.device/42 sensors.readings depot.shelf/sensed","source":"sensors.device/42","synapse_alias":"sensors.readings","target":"depot.shelf/sensed","transform":null,"expires_at":null,"intent":null,"warnings":[],"scope":"workspace"}');
INSERT INTO "_entries" VALUES(88,'sensors.device/42',0,1,1767225611072767,'sensors.frames',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c92c4a68e4744c4d98344bab6','6474846c92c4a68e4744c4d98344bab6',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"frames":["PwEAAAAqAQGbdtqoADQyO25vcnRoLjEuQVp0MjJxZ0F8YWlyPksuQTpiQ0JxfGRvb3I-Sy5BOmJLcGl81GIT","PwEAAAAqAQGbdtqoATQyO25vcnRoLjEuQVp0MjJxZ0J8YWlyPksuQTpiQ0JxfGRvb3I-Sy5BOmJLcGl8parg","PwEAAAAqAQGbdtqoAjQyO25vcnRoLjEuQVp0MjJxZ0N8YWlyPksuQTpiQ0JxfGRvb3I-Sy5BOmJLcGl8iqH_"]}');
INSERT INTO "_entries" VALUES(89,'sensors.device/42',1,1,1767225611072767,'sensors.online',1,NULL,'6474846c934ffdaf2577bffac87a7463','6474846c92c4a68e4744c4d98344bab6','6474846c92c4a68e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"device":"42","node":"north","at":"2026-01-01T00:00:11.070539Z"}');
INSERT INTO "_entries" VALUES(90,'sensors.device/42',1,2,1767225611072767,'sensors.readings',1,NULL,'6474846c934ff0b938018b47b29a8b06','6474846c92c4a68e4744c4d98344bab6','6474846c92c4a68e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}');
INSERT INTO "_entries" VALUES(91,'sensors.device/42',1,3,1767225611072767,'sensors.readings',1,NULL,'6474846c934ffa2592e8e269d12ecbc4','6474846c92c4a68e4744c4d98344bab6','6474846c92c4a68e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.001000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}');
INSERT INTO "_entries" VALUES(92,'sensors.device/42',1,4,1767225611072767,'sensors.readings',1,NULL,'6474846c934ff88cefbfc19ee8f6cf32','6474846c92c4a68e4744c4d98344bab6','6474846c92c4a68e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.002000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}');
INSERT INTO "_entries" VALUES(93,'sensors.device/42',1,5,1767225611072767,'sensors.presence',1,'sensors.registry/ids','6474846c934ff12fae3b16ec9a27d858','6474846c92c4a68e4744c4d98344bab6','6474846c92c4a68e4744c4d98344bab6',NULL,NULL,NULL,'{"device":42,"silent_since":null}');
INSERT INTO "_entries" VALUES(94,'db.execution/4c1029697ee358715d3a14a2add817c4.order',0,1,1767225611073651,'db.execution.start',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c931886bf4f961f6a110e50fe','6474846c931886bf4f961f6a110e50fe',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"worker":"depot.ship","goal":"tea","policy":null,"origin":null,"notices":["waiting","finished"],"retry_of":null}');
INSERT INTO "_entries" VALUES(95,'db.execution/4c1029697ee358715d3a14a2add817c4.order',1,1,1767225611073651,'db.execution.offer',1,'depot.ship/4c1029697ee358715d3a14a2add817c4.order','6474846c93873d489b38fe803042e325','6474846c931886bf4f961f6a110e50fe','6474846c931886bf4f961f6a110e50fe','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"cursor":{"attempt":1,"revision":1},"started_at":"2026-01-01T00:00:11.071881Z","goal":"tea","goal_version":1,"decisions":{}}');
INSERT INTO "_entries" VALUES(96,'db.execution/4c1029697ee358715d3a14a2add817c4.order',1,2,1767225611073651,'db.execution.snapshot',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846c93873d575ec17dbe176ea1b1','6474846c931886bf4f961f6a110e50fe','6474846c931886bf4f961f6a110e50fe','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.order","goal":"tea","worker":"depot.ship","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"pending","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.071881Z","updated_at":"2026-01-01T00:00:11.071881Z"}');
INSERT INTO "_entries" VALUES(97,'depot.shelf/sensed',0,1,1767225611076100,'sensors.readings',1,'sensors.device/42','6474846c934ff0b938018b47b29a8b06','6474846c92c4a68e4744c4d98344bab6','6474846c92c4a68e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}');
INSERT INTO "_entries" VALUES(98,'depot.shelf/sensed',0,2,1767225611076100,'sensors.readings',1,'sensors.device/42','6474846c934ffa2592e8e269d12ecbc4','6474846c92c4a68e4744c4d98344bab6','6474846c92c4a68e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.001000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}');
INSERT INTO "_entries" VALUES(99,'depot.shelf/sensed',0,3,1767225611076100,'sensors.readings',1,'sensors.device/42','6474846c934ff88cefbfc19ee8f6cf32','6474846c92c4a68e4744c4d98344bab6','6474846c92c4a68e4744c4d98344bab6','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.002000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}');
INSERT INTO "_entries" VALUES(100,'sensors.registry/ids',0,1,1767225611076100,'sensors.presence',1,'sensors.device/42','6474846c934ff12fae3b16ec9a27d858','6474846c92c4a68e4744c4d98344bab6','6474846c92c4a68e4744c4d98344bab6',NULL,'handled',NULL,'{"device":42,"silent_since":null}');
INSERT INTO "_entries" VALUES(101,'depot.ship/4c1029697ee358715d3a14a2add817c4.order',0,1,1767225611076104,'db.execution.offer',1,'db.execution/4c1029697ee358715d3a14a2add817c4.order','6474846c93873d489b38fe803042e325','6474846c931886bf4f961f6a110e50fe','6474846c931886bf4f961f6a110e50fe','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"cursor":{"attempt":1,"revision":1},"started_at":"2026-01-01T00:00:11.071881Z","goal":"tea","goal_version":1,"decisions":{}}');
INSERT INTO "_entries" VALUES(102,'depot.ship/4c1029697ee358715d3a14a2add817c4.order',1,1,1767225611076104,'db.execution.attempt-accepted',1,'db.execution/4c1029697ee358715d3a14a2add817c4.order','6474846c942080951db53334fb0323a1','6474846c931886bf4f961f6a110e50fe','6474846c93873d489b38fe803042e325','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"cursor":{"attempt":1,"revision":1}}');
INSERT INTO "_entries" VALUES(103,'depot.ship/4c1029697ee358715d3a14a2add817c4.order',1,2,1767225611076104,'db.execution.prepare-operation',1,'db.execution/4c1029697ee358715d3a14a2add817c4.order','6474846c9420831d0589f8779b025244','6474846c931886bf4f961f6a110e50fe','6474846c93873d489b38fe803042e325','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"cursor":{"attempt":1,"revision":1},"ticket":"b0081ac7746c544f.1","operation_key":"pack","target":"pack","request_digest":"f319984d13d981562561ae976a85d961","safe_to_repeat":false}');
INSERT INTO "_entries" VALUES(104,'db.execution/4c1029697ee358715d3a14a2add817c4.order',0,2,1767225611078334,'db.execution.attempt-accepted',1,'depot.ship/4c1029697ee358715d3a14a2add817c4.order','6474846c942080951db53334fb0323a1','6474846c931886bf4f961f6a110e50fe','6474846c93873d489b38fe803042e325','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"cursor":{"attempt":1,"revision":1}}');
INSERT INTO "_entries" VALUES(105,'db.execution/4c1029697ee358715d3a14a2add817c4.order',0,3,1767225611078334,'db.execution.prepare-operation',1,'depot.ship/4c1029697ee358715d3a14a2add817c4.order','6474846c9420831d0589f8779b025244','6474846c931886bf4f961f6a110e50fe','6474846c93873d489b38fe803042e325','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"cursor":{"attempt":1,"revision":1},"ticket":"b0081ac7746c544f.1","operation_key":"pack","target":"pack","request_digest":"f319984d13d981562561ae976a85d961","safe_to_repeat":false}');
INSERT INTO "_entries" VALUES(106,'db.execution/4c1029697ee358715d3a14a2add817c4.order',1,3,1767225611078334,'db.execution.operation-snapshot',1,'depot.ship/4c1029697ee358715d3a14a2add817c4.order','6474846c94abeadeefdd35f80fa34266','6474846c931886bf4f961f6a110e50fe','6474846c9420831d0589f8779b025244','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"operation":{"key":"pack","target":"pack","request_digest":"f319984d13d981562561ae976a85d961","safe_to_repeat":false,"phase":"dispatched","attempt":1,"dispatches":1,"response":null,"failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:11.076104Z"}}');
INSERT INTO "_entries" VALUES(107,'depot.ship/4c1029697ee358715d3a14a2add817c4.order',0,2,1767225611079406,'db.execution.operation-snapshot',1,'db.execution/4c1029697ee358715d3a14a2add817c4.order','6474846c94abeadeefdd35f80fa34266','6474846c931886bf4f961f6a110e50fe','6474846c9420831d0589f8779b025244','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"operation":{"key":"pack","target":"pack","request_digest":"f319984d13d981562561ae976a85d961","safe_to_repeat":false,"phase":"dispatched","attempt":1,"dispatches":1,"response":null,"failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:11.076104Z"}}');
INSERT INTO "_entries" VALUES(108,'depot.ship/4c1029697ee358715d3a14a2add817c4.order',1,3,1767225611079406,'db.execution.transition-operation',1,'db.execution/4c1029697ee358715d3a14a2add817c4.order','6474846c94eee6cf8b53031d05d51433','6474846c931886bf4f961f6a110e50fe','6474846c94abeadeefdd35f80fa34266','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"cursor":{"attempt":1,"revision":1},"operation_key":"pack","phase":"completed","response_payload":"parcel of tea","failure":null}');
INSERT INTO "_entries" VALUES(109,'depot.ship/4c1029697ee358715d3a14a2add817c4.order',1,4,1767225611079406,'db.execution.attempt-waiting',1,'db.execution/4c1029697ee358715d3a14a2add817c4.order','6474846c94eeed5f19fbeb1d9edfa3da','6474846c931886bf4f961f6a110e50fe','6474846c94abeadeefdd35f80fa34266','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"cursor":{"attempt":1,"revision":1},"cancels":[],"key":"approval-required 6b647de4d2f54d05042eed27d5b28ff8 1","kind":"approval-required","text":"Ship parcel of tea?","party":"starter","due_seconds":null,"expiry_seconds":null,"dependency":null}');
INSERT INTO "_entries" VALUES(110,'db.execution/4c1029697ee358715d3a14a2add817c4.order',0,4,1767225611079891,'db.execution.transition-operation',1,'depot.ship/4c1029697ee358715d3a14a2add817c4.order','6474846c94eee6cf8b53031d05d51433','6474846c931886bf4f961f6a110e50fe','6474846c94abeadeefdd35f80fa34266','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"cursor":{"attempt":1,"revision":1},"operation_key":"pack","phase":"completed","response_payload":"parcel of tea","failure":null}');
INSERT INTO "_entries" VALUES(111,'db.execution/4c1029697ee358715d3a14a2add817c4.order',0,5,1767225611079891,'db.execution.attempt-waiting',1,'depot.ship/4c1029697ee358715d3a14a2add817c4.order','6474846c94eeed5f19fbeb1d9edfa3da','6474846c931886bf4f961f6a110e50fe','6474846c94abeadeefdd35f80fa34266','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"cursor":{"attempt":1,"revision":1},"cancels":[],"key":"approval-required 6b647de4d2f54d05042eed27d5b28ff8 1","kind":"approval-required","text":"Ship parcel of tea?","party":"starter","due_seconds":null,"expiry_seconds":null,"dependency":null}');
INSERT INTO "_entries" VALUES(112,'db.execution/4c1029697ee358715d3a14a2add817c4.order',1,4,1767225611079891,'db.execution.enlist',1,'db.execution.roster/main','6474846c950d34d1a59cec98126cbc8f','6474846c931886bf4f961f6a110e50fe','6474846c94eeed5f19fbeb1d9edfa3da',NULL,NULL,NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}');
INSERT INTO "_entries" VALUES(113,'db.execution/4c1029697ee358715d3a14a2add817c4.order',1,5,1767225611079891,'db.execution.waiting',1,NULL,'6474846c950d32e26fa231e959acdd98','6474846c931886bf4f961f6a110e50fe','6474846c94eeed5f19fbeb1d9edfa3da','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.order","name":"order","state":"waiting","revision":5,"blocker":{"id":"dfd0d2b09012","kind":"approval-required","text":"Ship parcel of tea?","party":"starter","due_at":null,"expires_at":null,"dependency":null}}');
INSERT INTO "_entries" VALUES(114,'db.execution.roster/main',0,1,1767225611081171,'db.execution.enlist',1,'db.execution/4c1029697ee358715d3a14a2add817c4.order','6474846c950d34d1a59cec98126cbc8f','6474846c931886bf4f961f6a110e50fe','6474846c94eeed5f19fbeb1d9edfa3da',NULL,'handled',NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}');
CREATE TABLE _format (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT _format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "_format" VALUES('0001');
CREATE TABLE _held (
	neuron TEXT NOT NULL, 
	sender TEXT NOT NULL, 
	PRIMARY KEY (neuron, sender)
);
CREATE TABLE _items (
	neuron TEXT NOT NULL, 
	collection TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	PRIMARY KEY (neuron, collection, "key")
);
INSERT INTO "_items" VALUES('depot.shelf/salt','counts','salt','1',1);
INSERT INTO "_items" VALUES('depot.shelf/rice','counts','rice','1',1);
INSERT INTO "_items" VALUES('db.synapse-graph/main','connections','4c1029697ee358715d3a14a2add817c4 ui.button 9989f0bf016529b0739e','{"connection_id":"ui.button 9989f0bf016529b0739e","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","alias":"ui.button-activated","target":"chat/4c1029697ee358715d3a14a2add817c4.main","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":"Carries the clicks of an offer.","at":1767225611015631}',1);
INSERT INTO "_items" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','namespaces','main','{"id":"591de39fbca6","model":"words","dimension":64,"number":2,"size":2,"generation":0,"removed":[],"reindexing":null}',1);
INSERT INTO "_items" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','numbers','591de39fbca6 tea','1',1);
INSERT INTO "_items" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','rows','591de39fbca6 000000000001','{"namespace":"main","key":"tea","text":"green tea is on the top shelf","metadata":{},"payload":null,"vector":"MA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4MNjAOMA4MNjAODDYwDjAODDYwDjAOMA4wDjAOMA4MNjAOMA4wDgw2MA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4MNjAOMA4="}',1);
INSERT INTO "_items" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','numbers','591de39fbca6 van','2',1);
INSERT INTO "_items" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','rows','591de39fbca6 000000000002','{"namespace":"main","key":"van","text":"the van needs new tyres","metadata":{},"payload":null,"vector":"Ug9SD1IPUg9SDyg3Ug9SD1IPUg9SDyg3Ug9SD1IPUg9SD1IPKDdSD1IPUg9SD1IPUg9SD1IPUg8oNyg3Ug9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg8="}',1);
INSERT INTO "_items" VALUES('chat/4c1029697ee358715d3a14a2add817c4.main','messages','1','{"sequence":1,"role":"user","author":"owner","text":"Hello","cards":[],"turn_id":"283ff47886a14ec89081f6741cfabafc","at":"2026-01-01T00:00:11.026295Z"}',1);
INSERT INTO "_items" VALUES('chat/4c1029697ee358715d3a14a2add817c4.main','turns','283ff47886a14ec89081f6741cfabafc','{"turn_id":"283ff47886a14ec89081f6741cfabafc","status":"completed","detail":null,"question":1,"answer":2,"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc","revision":0,"followed":[],"blocker_id":null}',1);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','operations','step 1','{"key":"step 1","target":"ask_model","request_digest":"a683096011db3975a1e401e33b0047d1","safe_to_repeat":true,"phase":"completed","attempt":1,"dispatches":1,"response":[{"text":"Noted.","calls":[],"is_cut":false,"reasoning":[]},null],"failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:11.032438Z"}',1);
INSERT INTO "_items" VALUES('chat/4c1029697ee358715d3a14a2add817c4.main','messages','2','{"sequence":2,"role":"assistant","author":"ai.assistant","text":"Noted.","cards":[],"turn_id":"283ff47886a14ec89081f6741cfabafc","at":"2026-01-01T00:00:11.033752Z"}',1);
INSERT INTO "_items" VALUES('behavior/idle','texts','e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551','{"source":"1 + 1","manifest":{"description":"Does nothing.","input":{},"triggers":[],"fires":{},"emits":[],"tools":{},"run_by":"builder","cpu_seconds":5.0,"memory_mib":64}}',1);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','0','"old"',1);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','1','"old"',1);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','2','"old"',1);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','3','"old"',1);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','4','"old"',1);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','5','"old"',1);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','6','"old"',1);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','7','"old"',1);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','8','"old"',1);
INSERT INTO "_items" VALUES('depot.shelf/busy','notes','9','"old"',1);
INSERT INTO "_items" VALUES('depot.shelf/a','counts','tea','2',1);
INSERT INTO "_items" VALUES('depot.shelf/a','notes','0','"{\"id\":\"3c49d76fcfc6e62585940927468ff53d\",\"expires_at\":null}"',1);
INSERT INTO "_items" VALUES('db.synapse-graph/main','connections','4c1029697ee358715d3a14a2add817c4 time.timer/* time.timer-elapsed depot.shelf/a','{"connection_id":"time.timer/* time.timer-elapsed depot.shelf/a","source":"time.timer/*","alias":"time.timer-elapsed","target":"depot.shelf/a","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":null,"at":1767225611056934}',1);
INSERT INTO "_items" VALUES('db.synapse-graph/main','connections','4c1029697ee358715d3a14a2add817c4 time.schedule/* time.schedule-tick depot.shelf/a','{"connection_id":"time.schedule/* time.schedule-tick depot.shelf/a","source":"time.schedule/*","alias":"time.schedule-tick","target":"depot.shelf/a","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":null,"at":1767225611064172}',1);
INSERT INTO "_items" VALUES('db.synapse-graph/main','connections','workspace sensors.device/42 sensors.readings depot.shelf/sensed','{"connection_id":"sensors.device/42 sensors.readings depot.shelf/sensed","source":"sensors.device/42","alias":"sensors.readings","target":"depot.shelf/sensed","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":null,"at":1767225611068629}',1);
INSERT INTO "_items" VALUES('depot.shelf/sensed','notes','0','"277 280"',1);
INSERT INTO "_items" VALUES('depot.shelf/sensed','notes','1','"277 280"',1);
INSERT INTO "_items" VALUES('depot.shelf/sensed','notes','2','"277 280"',1);
INSERT INTO "_items" VALUES('sensors.registry/ids','leases','42','{"is_assigned":false,"identity":null,"is_heard":true,"expires_at":null}',1);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.order','operations','pack','{"key":"pack","target":"pack","request_digest":"f319984d13d981562561ae976a85d961","safe_to_repeat":false,"phase":"completed","attempt":1,"dispatches":1,"response":"parcel of tea","failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:11.079406Z"}',1);
INSERT INTO "_items" VALUES('db.execution.roster/main','starters','db.execution/4c1029697ee358715d3a14a2add817c4.order','"4c1029697ee358715d3a14a2add817c4"',1);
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
INSERT INTO "_marks" VALUES('9790033d772d4d88c25819e240aa','depot.shelf/a',1,0,1767225611046461);
INSERT INTO "_marks" VALUES('9790033dce655885c95f197468a1','depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying',2,0,1767225600009341);
INSERT INTO "_marks" VALUES('9790033dce655885c95f197468a1','depot.clerk/fdee430d40bd57deeac186cd9790033d.told',1,0,1767225600005140);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','behavior/idle',7,0,1767225611038815);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','chat/4c1029697ee358715d3a14a2add817c4.main',6,5,1767225611036468);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','db.execution/4c1029697ee358715d3a14a2add817c4.order',31,0,1767225611073651);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','db.synapse-graph/main',29,27,1767225611069575);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','depot.shelf/a',21,20,1767225611054623);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','depot.shelf/busy',17,0,1767225611040599);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','depot.shelf/paused',24,0,1767225611055804);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','memory/4c1029697ee358715d3a14a2add817c4.main',4,3,1767225611023400);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','sensors.device/42',30,0,1767225611070540);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','time.schedule/4c1029697ee358715d3a14a2add817c4.daily',28,0,1767225611066844);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','time.timer/4c1029697ee358715d3a14a2add817c4.tea',26,0,1767225611062171);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','ui.button/4c1029697ee358715d3a14a2add817c4.choice',2,0,1767225611015631);
INSERT INTO "_marks" VALUES('add817c4e44c8a4c0b01fd6bd5bf','ui.chart/4c1029697ee358715d3a14a2add817c4.sales',1,0,1767225611013751);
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
	reason TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "_neurons" VALUES('depot.clerk/fdee430d40bd57deeac186cd9790033d.told','depot.clerk',3,'{"heard":[]}',1,NULL,1,1767225600008050,2,3,52,91,'paused',NULL);
INSERT INTO "_neurons" VALUES('depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying','depot.clerk',2,'{"heard":[]}',1,NULL,0,1767225600011098,0,1,0,15,NULL,NULL);
INSERT INTO "_neurons" VALUES('depot.shelf/salt','depot.shelf',1,'{"stored":1,"is_mended":false}',1,'{"counts": [0, 1, "DurableMap[str, ...]"], "notes": [0, 0, "DurableList[...]"]}',1,1767225600011864,1,1,15,11,NULL,NULL);
INSERT INTO "_neurons" VALUES('depot.shelf/rice','depot.shelf',1,'{"stored":1,"is_mended":false}',1,'{"counts": [0, 1, "DurableMap[str, ...]"], "notes": [0, 0, "DurableList[...]"]}',2,1767225610006865,2,1,31,11,NULL,NULL);
INSERT INTO "_neurons" VALUES('ui.chart/4c1029697ee358715d3a14a2add817c4.sales','ui.chart',1,'{"revision":1,"is_copy":false,"arriving":"","title":"","kind":"line","points":[{"series":"","label":"May","value":3.0}]}',1,NULL,1,1767225611015224,1,1,39,74,NULL,NULL);
INSERT INTO "_neurons" VALUES('ui.button/4c1029697ee358715d3a14a2add817c4.choice','ui.button',2,'{"revision":1,"is_copy":false,"arriving":"","offer_id":"go","text":"","buttons":[{"button_id":"yes","label":"Yes","action":"agreed","expires_at":null}],"repeatable":false,"activated":null,"connection_id":"ui.button 9989f0bf016529b0739e"}',1,NULL,1,1767225611018673,2,3,446,402,NULL,NULL);
INSERT INTO "_neurons" VALUES('db.synapse-graph/main','db.synapse-graph',4,NULL,1,'{"connections": [0, 4, "DurableMap[str, ...]"]}',4,1767225611069574,4,4,730,1000,NULL,NULL);
INSERT INTO "_neurons" VALUES('memory/4c1029697ee358715d3a14a2add817c4.main','memory',2,NULL,1,'{"namespaces": [0, 1, "DurableMap[str, ...]"], "numbers": [0, 2, "DurableMap[str, ...]"], "rows": [0, 2, "DurableMap[str, ...]"]}',2,1767225611024946,2,2,194,64,NULL,NULL);
INSERT INTO "_neurons" VALUES('chat/4c1029697ee358715d3a14a2add817c4.main','chat',4,'{"responder":null,"last_sequence":2,"running":null,"queued":[],"waiting":[],"watched":[]}',1,'{"messages": [0, 2, "DurableMap[int, ...]"], "turns": [0, 1, "DurableMap[str, ...]"]}',4,1767225611036467,4,8,1067,1412,NULL,NULL);
INSERT INTO "_neurons" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','db.execution',3,'{"snapshot":{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"283ff47886a14ec89081f6741cfabafc","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026295Z"},"worker":"ai.assistant","policy":{"maximum_attempts":16,"retry_delay":0.2,"deadline":null},"state":"succeeded","revision":5,"attempt_count":1,"active_attempt":null,"blocker":null,"uncertain":[],"cancel_requested":false,"result":{"text":"Noted.","cards":[]},"failure":null,"evidence":[{"source":"ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc","synapse_id":"6474846c897761491759edc372ae2244"}],"retry_of":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.027212Z","updated_at":"2026-01-01T00:00:11.032438Z"},"situation":"succeeded","goal_version":1,"notices":["waiting","terminal"],"cursor":null,"is_probing":false,"attempts_counted":1,"wait":null,"dispatched":[],"uncertain":[],"resolved_failed":null,"restored":null,"is_enlisted":false,"watchers":[],"cancels":{},"withdrawn":{}}',1,'{"operations": [0, 1, "DurableMap[str, ...]"]}',5,1767225611033752,5,5,819,1856,NULL,NULL);
INSERT INTO "_neurons" VALUES('ai.assistant/4c1029697ee358715d3a14a2add817c4.chat-283ff47886a14ec89081f6741cfabafc','ai.assistant',2,'{"started_at":"2026-01-01T00:00:11.027212Z","shift":null}',1,NULL,2,1767225611032438,2,4,592,508,NULL,NULL);
INSERT INTO "_neurons" VALUES('behavior/idle','behavior',1,'{"revisions":{"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551":{"revision":"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551","status":"proposed","proposed_by":"owner","proposed_at":"2026-01-01T00:00:11.037834Z","decided_by":null,"decided_at":null}},"active":null,"manifest":null,"wiring":null,"earlier":[]}',1,'{"texts": [0, 1, "DurableMap[str, ...]"], "runs": [0, 0, "DurableMap[str, ...]"]}',1,1767225611038813,1,2,172,262,NULL,NULL);
INSERT INTO "_neurons" VALUES('depot.shelf/busy','depot.shelf',1,'{"stored":0,"is_mended":false}',1,'{"counts": [0, 0, "DurableMap[str, ...]"], "notes": [0, 10, "DurableList[...]"]}',10,1767225611042402,10,0,140,0,NULL,NULL);
INSERT INTO "_neurons" VALUES('depot.shelf/a','depot.shelf',5,'{"stored":2,"is_mended":false}',1,'{"counts": [0, 1, "DurableMap[str, ...]"], "notes": [0, 1, "DurableList[...]"]}',5,1767225611055957,5,4,138,100,NULL,NULL);
INSERT INTO "_neurons" VALUES('depot.shelf/paused','depot.shelf',2,NULL,1,NULL,0,1767225611055126,1,0,2,0,'paused',NULL);
INSERT INTO "_neurons" VALUES('time.timer/4c1029697ee358715d3a14a2add817c4.tea','time.timer',1,'{"status":"scheduled","generation":1,"scheduled_at":"2026-01-01T00:00:11.059952Z","due_at":"2026-01-01T01:30:11.059952Z","note":"timer"}',1,NULL,1,1767225611061955,1,2,56,346,NULL,NULL);
INSERT INTO "_neurons" VALUES('time.schedule/4c1029697ee358715d3a14a2add817c4.daily','time.schedule',1,'{"status":"armed","generation":1,"rhythm":{"period_seconds":86400.0,"cron":null,"time_zone":null,"note":"tick"},"next_due":"2026-01-02T00:00:11.065640Z"}',1,NULL,1,1767225611066016,1,2,69,246,NULL,NULL);
INSERT INTO "_neurons" VALUES('sensors.device/42','sensors.device',1,'{"node":"north","status":"online","is_heard":true,"good_frames":3,"bad_frames":{},"heard_ms":1767225611070,"session_ts":1767225600000,"is_masked":false,"masking_step":null,"highest_ts":-1,"recent":"vm48rciaFkEadIw3PtsKc2ea","tid":1,"template":[1767225600002,true,"north","1",null,null,null,[["air","K","A",2770000,null,1767225600002],["door","K","A",2800000,null,1767225600002]]]}',1,NULL,1,1767225611072767,1,5,273,892,NULL,NULL);
INSERT INTO "_neurons" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.order','db.execution',3,'{"snapshot":{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.order","goal":"tea","worker":"depot.ship","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"waiting","revision":5,"attempt_count":1,"active_attempt":1,"blocker":{"id":"dfd0d2b09012","kind":"approval-required","text":"Ship parcel of tea?","party":"starter","due_at":null,"expires_at":null,"dependency":null},"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.071881Z","updated_at":"2026-01-01T00:00:11.079406Z"},"situation":"blocked","goal_version":1,"notices":["waiting","finished"],"cursor":{"attempt":1,"revision":1},"is_probing":false,"attempts_counted":1,"wait":["approval-required 6b647de4d2f54d05042eed27d5b28ff8 1",{"id":"dfd0d2b09012","kind":"approval-required","text":"Ship parcel of tea?","party":"starter","due_at":null,"expires_at":null,"dependency":null}],"dispatched":[],"uncertain":[],"resolved_failed":null,"restored":null,"is_enlisted":true,"watchers":[],"cancels":{},"withdrawn":{}}',1,'{"operations": [0, 1, "DurableMap[str, ...]"]}',5,1767225611079891,5,5,705,1268,NULL,NULL);
INSERT INTO "_neurons" VALUES('depot.shelf/sensed','depot.shelf',1,'{"stored":0,"is_mended":false}',1,'{"counts": [0, 0, "DurableMap[str, ...]"], "notes": [0, 3, "DurableList[...]"]}',3,1767225611076100,3,0,794,0,NULL,NULL);
INSERT INTO "_neurons" VALUES('sensors.registry/ids','sensors.registry',1,'{"searched_ranges":"","next_id":0,"released":[]}',1,'{"leases": [0, 1, "DurableMap[int, ...]"], "ids_by_identity": [0, 0, "DurableMap[str, ...]"]}',1,1767225611076100,1,0,33,0,NULL,NULL);
INSERT INTO "_neurons" VALUES('depot.ship/4c1029697ee358715d3a14a2add817c4.order','depot.ship',2,'{"started_at":"2026-01-01T00:00:11.071881Z","shift":null}',1,NULL,2,1767225611079406,2,4,430,592,NULL,NULL);
INSERT INTO "_neurons" VALUES('db.execution.roster/main','db.execution.roster',1,NULL,1,'{"starters": [0, 1, "DurableMap[str, ...]"], "removed": [0, 0, "DurableMap[str, ...]"]}',1,1767225611081171,1,0,51,0,NULL,NULL);
CREATE TABLE _passwords (
	principal TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	PRIMARY KEY (principal)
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
CREATE TABLE _protected (
	id TEXT NOT NULL, 
	principal TEXT, 
	text TEXT NOT NULL, 
	expires_at BIGINT, 
	size BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "_protected" VALUES('3c49d76fcfc6e62585940927468ff53d','4c1029697ee358715d3a14a2add817c4','bfce9126.j0MfieTPXPVk4Es0h7rx+R7gxcFwVPUianLurp8Ydua8DLTz',NULL,4096);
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
INSERT INTO "_receipts" VALUES('depot.shelf/a','4c1029697ee358715d3a14a2add817c4','first','331e85bfdd14dd44cfc0426f084d2763e2587050262afb76770538b1062774f5','6474846c8bbdfb0562121a45ffbc4d2b','["handled", "depot.stock", "{\"count\":1}"]',1767225611041761);
CREATE TABLE _restores (
	at BIGINT NOT NULL, 
	backup_at BIGINT NOT NULL, 
	position BIGINT NOT NULL, 
	is_announced SMALLINT NOT NULL, 
	PRIMARY KEY (at)
);
CREATE TABLE _sign_ins (
	name TEXT NOT NULL, 
	tries INTEGER NOT NULL, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (name)
);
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
INSERT INTO "_tokens" VALUES('5e665c2529d23459848b46a03b9232de3c057d2a8635a613d4557f58d311f352','fdee430d40bd57deeac186cd9790033d',1767225600001963,'ec3ce30d2ade19affe0e13e7bd1ea5dc','token','local',1,NULL);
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
INSERT INTO "_traffic" VALUES('depot.shelf/busy','db.client/4c1029697ee358715d3a14a2add817c4.script','depot.note','','handled',490896,2,1767225611042402,1767225611042402);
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
INSERT INTO "_trimmed" VALUES('depot.shelf/busy',0,'depot.note',2,28);
CREATE TABLE _views (
	name TEXT NOT NULL, 
	place INTEGER NOT NULL, 
	"query" TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "_views" VALUES('neurons',0,'
            SELECT id AS neuron, type, substr(id, length(type) + 2) AS name, state AS state,
                turns, strftime(''%Y-%m-%dT%H:%M:%fZ'', updated_at / 1000 / 1000.0, ''unixepoch'') AS updated_at, version, halted, reason
            FROM _neurons WHERE turns > 0 OR halted IS NOT NULL');
INSERT INTO "_views" VALUES('incoming',1,'
            SELECT neuron, sequence, strftime(''%Y-%m-%dT%H:%M:%fZ'', at / 1000 / 1000.0, ''unixepoch'') AS at, alias, peer AS source, synapse_id, correlation_id, causation_id, actor,
        (SELECT username FROM _principals WHERE _principals.id = actor) AS username,
                outcome, json_extract(error, ''$.reason'') AS error, body AS body, position
            FROM _entries WHERE direction = 0');
INSERT INTO "_views" VALUES('outgoing',2,'
            SELECT neuron, sequence, strftime(''%Y-%m-%dT%H:%M:%fZ'', at / 1000 / 1000.0, ''unixepoch'') AS at, alias, peer AS target, synapse_id, correlation_id, causation_id, actor,
        (SELECT username FROM _principals WHERE _principals.id = actor) AS username,
                outcome IS NOT NULL AS unrouted, body AS body, position
            FROM _entries WHERE direction = 1');
INSERT INTO "_views" VALUES('traffic',3,'
            SELECT peer AS source, neuron AS target, alias, nullif(CASE WHEN alias = ''db.capability-requested'' THEN json_extract(body, ''$.method'') ELSE '''' END, '''') AS method,
                outcome, 1 AS entries, strftime(''%Y-%m-%dT%H:%M:%fZ'', at / 1000 / 1000.0, ''unixepoch'') AS first_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', at / 1000 / 1000.0, ''unixepoch'') AS last_at, position
            FROM _entries WHERE direction = 0
            UNION ALL
            SELECT peer, neuron, alias, nullif(method, ''''), outcome, entries,
                strftime(''%Y-%m-%dT%H:%M:%fZ'', first_at / 1000 / 1000.0, ''unixepoch''), strftime(''%Y-%m-%dT%H:%M:%fZ'', last_at / 1000 / 1000.0, ''unixepoch''), 0
            FROM _traffic');
INSERT INTO "_views" VALUES('neuron_types',4,'SELECT type, owner, contract AS contract FROM _declared_types');
INSERT INTO "_views" VALUES('items',5,'SELECT neuron, collection, key, value AS value FROM _items');
INSERT INTO "_views" VALUES('outbox',6,'
            SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, body AS body, strftime(''%Y-%m-%dT%H:%M:%fZ'', coalesce(retry_at, ready_at) / 1000 / 1000.0, ''unixepoch'') AS due_at FROM _deliveries
            UNION ALL
            SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, body AS body, strftime(''%Y-%m-%dT%H:%M:%fZ'', ready_at / 1000 / 1000.0, ''unixepoch'') FROM _delayed WHERE kind != ''alarm''');
INSERT INTO "_views" VALUES('alarms',7,'
            SELECT target AS neuron, substr(sender, 7) AS name, strftime(''%Y-%m-%dT%H:%M:%fZ'', ready_at / 1000 / 1000.0, ''unixepoch'') AS due_at, alias,
                body AS body
            FROM _delayed WHERE kind = ''alarm''');
INSERT INTO "_views" VALUES('dead_letters',8,'SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, body AS body, strftime(''%Y-%m-%dT%H:%M:%fZ'', retry_at / 1000 / 1000.0, ''unixepoch'') AS at FROM _dead');
INSERT INTO "_views" VALUES('restores',9,'
            SELECT at AS generation, strftime(''%Y-%m-%dT%H:%M:%fZ'', at / 1000 / 1000.0, ''unixepoch'') AS at, strftime(''%Y-%m-%dT%H:%M:%fZ'', backup_at / 1000 / 1000.0, ''unixepoch'') AS backup_at FROM _restores');
INSERT INTO "_views" VALUES('connections',10,'
            SELECT json_extract(value, ''$.connection_id'') AS connection_id, json_extract(value, ''$.source'') AS source,
                json_extract(value, ''$.alias'') AS alias, json_extract(value, ''$.target'') AS target,
                json_extract(value, ''$.transform'') AS transform, strftime(''%Y-%m-%dT%H:%M:%fZ'', CAST(json_extract(value, ''$.expires_at'') AS bigint) / 1000 / 1000.0, ''unixepoch'') AS expires_at,
                json_extract(value, ''$.author'') AS author, json_extract(value, ''$.intent'') AS intent, NULL AS module
            FROM _items WHERE neuron = ''db.synapse-graph/main'' AND coalesce(strftime(''%Y-%m-%dT%H:%M:%fZ'', CAST(json_extract(value, ''$.expires_at'') AS bigint) / 1000 / 1000.0, ''unixepoch'') > strftime(''%Y-%m-%dT%H:%M:%fZ'', ''now''), TRUE)
            UNION ALL
            SELECT connection_id, source, alias, target, transform, NULL, NULL, NULL, module
            FROM _declared_connections');
INSERT INTO "_views" VALUES('executions',11,'
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN ''workspace'' ELSE ''private'' END AS scope, (state ->> ''$.snapshot.worker'') AS worker, (state ->> ''$.snapshot.state'') AS state, (state ->> ''$.snapshot.blocker.kind'') AS blocker, (state ->> ''$.snapshot.blocker.id'') AS blocker_id, (state ->> ''$.snapshot.blocker.text'') AS blocker_text, CAST((state ->> ''$.snapshot.revision'') AS bigint) AS revision, CAST((state ->> ''$.snapshot.attempt_count'') AS bigint) AS attempts, (state ->> ''$.snapshot.cancel_requested'') AS cancel_requested, nullif((state -> ''$.snapshot.goal''), ''null'') AS goal, nullif((state -> ''$.snapshot.result''), ''null'') AS result, (state ->> ''$.snapshot.failure.code'') AS failure, (state ->> ''$.snapshot.failure.reason'') AS reason, (state ->> ''$.snapshot.origin'') AS origin, (state ->> ''$.snapshot.retry_of'') AS retry_of, (state ->> ''$.snapshot.actor'') AS actor, (state ->> ''$.snapshot.username'') AS username, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.started_at'')) AS started_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.updated_at'')) AS updated_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.policy.deadline'')) AS deadline
        FROM neurons WHERE type = ''db.execution'' AND (state ->> ''$.situation'') <> ''none''');
INSERT INTO "_views" VALUES('operations',12,'
        SELECT neuron AS execution, key, (value ->> ''$.target'') AS target, (value ->> ''$.phase'') AS phase, (value ->> ''$.safe_to_repeat'') AS safe_to_repeat, CAST((value ->> ''$.attempt'') AS bigint) AS attempt, CAST((value ->> ''$.dispatches'') AS bigint) AS dispatches, nullif((value -> ''$.response''), ''null'') AS response, nullif((value -> ''$.hint''), ''null'') AS hint, (value ->> ''$.failure.reason'') AS error, (value ->> ''$.resolution'') AS resolution, (value ->> ''$.resolved_by'') AS resolved_by, (value ->> ''$.summary'') AS summary, strftime(''%Y-%m-%dT%H:%M:%fZ'', (value ->> ''$.updated_at'')) AS updated_at
        FROM items
        WHERE collection = ''operations'' AND substr(neuron, 1, 13) = ''db.execution/''');
INSERT INTO "_views" VALUES('readings',13,'
        SELECT body ->> ''device'' AS device, reading.value ->> ''sensor'' AS sensor, strftime(''%Y-%m-%dT%H:%M:%fZ'', body ->> ''sensed_at'') AS sensed_at,
            CAST(reading.value ->> ''value'' AS double precision) AS value, reading.value ->> ''unit'' AS unit,
            reading.value ->> ''carried'' AS carried, body ->> ''node'' AS node, reading.value ->> ''state'' AS state,
            reading.value ->> ''token'' AS token, neuron, sequence
        FROM outgoing CROSS JOIN json_each(body, ''$.readings'') AS reading
        WHERE alias = ''sensors.readings'' AND substr(neuron, 1, 15) = ''sensors.device/''');
INSERT INTO "_views" VALUES('bad_frames',14,'
    select name as device, cause, cast(state -> ''bad_frames'' ->> cause as bigint) as frames
    from neurons cross join (select ''control'' as cause union all select ''unknown_command'' as cause union all select ''too_short'' as cause union all select ''too_large'' as cause union all select ''crc16'' as cause union all select ''crc8'' as cause union all select ''bad_text'' as cause union all select ''bad_body'' as cause union all select ''bad_value'' as cause union all select ''bad_diff'' as cause union all select ''orphan'' as cause union all select ''no_key'' as cause union all select ''wrong_key'' as cause union all select ''wrong_device'' as cause union all select ''replay'' as cause union all select ''stale'' as cause) as causes
    where type = ''sensors.device'' and state ->> ''bad_frames'' <> ''{}''
        and state -> ''bad_frames'' ->> cause is not null
');
INSERT INTO "_views" VALUES('devices',15,'
        select device, nullif(state ->> ''node'', '''') as node,
            coalesce(state ->> ''status'', ''unheard'') as status, strftime(''%Y-%m-%dT%H:%M:%fZ'', nullif(cast(state ->> ''heard_ms'' as bigint), 0) / 1000.0, ''unixepoch'') as last_heard_at,
            coalesce(cast(state ->> ''good_frames'' as bigint), 0) as good_frames,
            cast(coalesce((select sum(value) from json_each(state, ''$.bad_frames'')), 0) as bigint) as bad_frames, coalesce(state ->> ''is_masked'', 0) as masked,
            lease ->> ''identity'' as identity, strftime(''%Y-%m-%dT%H:%M:%fZ'', lease ->> ''expires_at'') as lease_expires_at
        from (
            select name as device, state, value as lease
            from neurons left join items on items.neuron = ''sensors.registry/ids'' and collection = ''leases'' and key = name
            where type = ''sensors.device''
            union all
            select key, null, value from items
            where items.neuron = ''sensors.registry/ids'' and collection = ''leases''
                and not exists (select 1 from neurons where neuron = ''sensors.device/'' || key)
        ) as devices
    ');
INSERT INTO "_views" VALUES('memories',16,'
    SELECT neuron, value ->> ''namespace'' AS namespace, value ->> ''key'' AS key, value ->> ''text'' AS text,
        value -> ''metadata'' AS metadata
    FROM items WHERE neuron LIKE ''memory/%'' AND collection = ''rows''');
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
CREATE VIEW "neurons" AS 
            SELECT id AS neuron, type, substr(id, length(type) + 2) AS name, state AS state,
                turns, strftime('%Y-%m-%dT%H:%M:%fZ', updated_at / 1000 / 1000.0, 'unixepoch') AS updated_at, version, halted, reason
            FROM _neurons WHERE turns > 0 OR halted IS NOT NULL;
CREATE VIEW "incoming" AS 
            SELECT neuron, sequence, strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000 / 1000.0, 'unixepoch') AS at, alias, peer AS source, synapse_id, correlation_id, causation_id, actor,
        (SELECT username FROM _principals WHERE _principals.id = actor) AS username,
                outcome, json_extract(error, '$.reason') AS error, body AS body, position
            FROM _entries WHERE direction = 0;
CREATE VIEW "outgoing" AS 
            SELECT neuron, sequence, strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000 / 1000.0, 'unixepoch') AS at, alias, peer AS target, synapse_id, correlation_id, causation_id, actor,
        (SELECT username FROM _principals WHERE _principals.id = actor) AS username,
                outcome IS NOT NULL AS unrouted, body AS body, position
            FROM _entries WHERE direction = 1;
CREATE VIEW "traffic" AS 
            SELECT peer AS source, neuron AS target, alias, nullif(CASE WHEN alias = 'db.capability-requested' THEN json_extract(body, '$.method') ELSE '' END, '') AS method,
                outcome, 1 AS entries, strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000 / 1000.0, 'unixepoch') AS first_at, strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000 / 1000.0, 'unixepoch') AS last_at, position
            FROM _entries WHERE direction = 0
            UNION ALL
            SELECT peer, neuron, alias, nullif(method, ''), outcome, entries,
                strftime('%Y-%m-%dT%H:%M:%fZ', first_at / 1000 / 1000.0, 'unixepoch'), strftime('%Y-%m-%dT%H:%M:%fZ', last_at / 1000 / 1000.0, 'unixepoch'), 0
            FROM _traffic;
CREATE VIEW "neuron_types" AS SELECT type, owner, contract AS contract FROM _declared_types;
CREATE VIEW "items" AS SELECT neuron, collection, key, value AS value FROM _items;
CREATE VIEW "outbox" AS 
            SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, body AS body, strftime('%Y-%m-%dT%H:%M:%fZ', coalesce(retry_at, ready_at) / 1000 / 1000.0, 'unixepoch') AS due_at FROM _deliveries
            UNION ALL
            SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, body AS body, strftime('%Y-%m-%dT%H:%M:%fZ', ready_at / 1000 / 1000.0, 'unixepoch') FROM _delayed WHERE kind != 'alarm';
CREATE VIEW "alarms" AS 
            SELECT target AS neuron, substr(sender, 7) AS name, strftime('%Y-%m-%dT%H:%M:%fZ', ready_at / 1000 / 1000.0, 'unixepoch') AS due_at, alias,
                body AS body
            FROM _delayed WHERE kind = 'alarm';
CREATE VIEW "dead_letters" AS SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, body AS body, strftime('%Y-%m-%dT%H:%M:%fZ', retry_at / 1000 / 1000.0, 'unixepoch') AS at FROM _dead;
CREATE VIEW "restores" AS 
            SELECT at AS generation, strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000 / 1000.0, 'unixepoch') AS at, strftime('%Y-%m-%dT%H:%M:%fZ', backup_at / 1000 / 1000.0, 'unixepoch') AS backup_at FROM _restores;
CREATE VIEW "connections" AS 
            SELECT json_extract(value, '$.connection_id') AS connection_id, json_extract(value, '$.source') AS source,
                json_extract(value, '$.alias') AS alias, json_extract(value, '$.target') AS target,
                json_extract(value, '$.transform') AS transform, strftime('%Y-%m-%dT%H:%M:%fZ', CAST(json_extract(value, '$.expires_at') AS bigint) / 1000 / 1000.0, 'unixepoch') AS expires_at,
                json_extract(value, '$.author') AS author, json_extract(value, '$.intent') AS intent, NULL AS module
            FROM _items WHERE neuron = 'db.synapse-graph/main' AND coalesce(strftime('%Y-%m-%dT%H:%M:%fZ', CAST(json_extract(value, '$.expires_at') AS bigint) / 1000 / 1000.0, 'unixepoch') > strftime('%Y-%m-%dT%H:%M:%fZ', 'now'), TRUE)
            UNION ALL
            SELECT connection_id, source, alias, target, transform, NULL, NULL, NULL, module
            FROM _declared_connections;
CREATE VIEW "executions" AS 
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = 'workspace.' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = 'workspace.' THEN 'workspace' ELSE 'private' END AS scope, (state ->> '$.snapshot.worker') AS worker, (state ->> '$.snapshot.state') AS state, (state ->> '$.snapshot.blocker.kind') AS blocker, (state ->> '$.snapshot.blocker.id') AS blocker_id, (state ->> '$.snapshot.blocker.text') AS blocker_text, CAST((state ->> '$.snapshot.revision') AS bigint) AS revision, CAST((state ->> '$.snapshot.attempt_count') AS bigint) AS attempts, (state ->> '$.snapshot.cancel_requested') AS cancel_requested, nullif((state -> '$.snapshot.goal'), 'null') AS goal, nullif((state -> '$.snapshot.result'), 'null') AS result, (state ->> '$.snapshot.failure.code') AS failure, (state ->> '$.snapshot.failure.reason') AS reason, (state ->> '$.snapshot.origin') AS origin, (state ->> '$.snapshot.retry_of') AS retry_of, (state ->> '$.snapshot.actor') AS actor, (state ->> '$.snapshot.username') AS username, strftime('%Y-%m-%dT%H:%M:%fZ', (state ->> '$.snapshot.started_at')) AS started_at, strftime('%Y-%m-%dT%H:%M:%fZ', (state ->> '$.snapshot.updated_at')) AS updated_at, strftime('%Y-%m-%dT%H:%M:%fZ', (state ->> '$.snapshot.policy.deadline')) AS deadline
        FROM neurons WHERE type = 'db.execution' AND (state ->> '$.situation') <> 'none';
CREATE VIEW "operations" AS 
        SELECT neuron AS execution, key, (value ->> '$.target') AS target, (value ->> '$.phase') AS phase, (value ->> '$.safe_to_repeat') AS safe_to_repeat, CAST((value ->> '$.attempt') AS bigint) AS attempt, CAST((value ->> '$.dispatches') AS bigint) AS dispatches, nullif((value -> '$.response'), 'null') AS response, nullif((value -> '$.hint'), 'null') AS hint, (value ->> '$.failure.reason') AS error, (value ->> '$.resolution') AS resolution, (value ->> '$.resolved_by') AS resolved_by, (value ->> '$.summary') AS summary, strftime('%Y-%m-%dT%H:%M:%fZ', (value ->> '$.updated_at')) AS updated_at
        FROM items
        WHERE collection = 'operations' AND substr(neuron, 1, 13) = 'db.execution/';
CREATE VIEW "readings" AS 
        SELECT body ->> 'device' AS device, reading.value ->> 'sensor' AS sensor, strftime('%Y-%m-%dT%H:%M:%fZ', body ->> 'sensed_at') AS sensed_at,
            CAST(reading.value ->> 'value' AS double precision) AS value, reading.value ->> 'unit' AS unit,
            reading.value ->> 'carried' AS carried, body ->> 'node' AS node, reading.value ->> 'state' AS state,
            reading.value ->> 'token' AS token, neuron, sequence
        FROM outgoing CROSS JOIN json_each(body, '$.readings') AS reading
        WHERE alias = 'sensors.readings' AND substr(neuron, 1, 15) = 'sensors.device/';
CREATE VIEW "bad_frames" AS 
    select name as device, cause, cast(state -> 'bad_frames' ->> cause as bigint) as frames
    from neurons cross join (select 'control' as cause union all select 'unknown_command' as cause union all select 'too_short' as cause union all select 'too_large' as cause union all select 'crc16' as cause union all select 'crc8' as cause union all select 'bad_text' as cause union all select 'bad_body' as cause union all select 'bad_value' as cause union all select 'bad_diff' as cause union all select 'orphan' as cause union all select 'no_key' as cause union all select 'wrong_key' as cause union all select 'wrong_device' as cause union all select 'replay' as cause union all select 'stale' as cause) as causes
    where type = 'sensors.device' and state ->> 'bad_frames' <> '{}'
        and state -> 'bad_frames' ->> cause is not null;
CREATE VIEW "devices" AS 
        select device, nullif(state ->> 'node', '') as node,
            coalesce(state ->> 'status', 'unheard') as status, strftime('%Y-%m-%dT%H:%M:%fZ', nullif(cast(state ->> 'heard_ms' as bigint), 0) / 1000.0, 'unixepoch') as last_heard_at,
            coalesce(cast(state ->> 'good_frames' as bigint), 0) as good_frames,
            cast(coalesce((select sum(value) from json_each(state, '$.bad_frames')), 0) as bigint) as bad_frames, coalesce(state ->> 'is_masked', 0) as masked,
            lease ->> 'identity' as identity, strftime('%Y-%m-%dT%H:%M:%fZ', lease ->> 'expires_at') as lease_expires_at
        from (
            select name as device, state, value as lease
            from neurons left join items on items.neuron = 'sensors.registry/ids' and collection = 'leases' and key = name
            where type = 'sensors.device'
            union all
            select key, null, value from items
            where items.neuron = 'sensors.registry/ids' and collection = 'leases'
                and not exists (select 1 from neurons where neuron = 'sensors.device/' || key)
        ) as devices;
CREATE VIEW "memories" AS 
    SELECT neuron, value ->> 'namespace' AS namespace, value ->> 'key' AS key, value ->> 'text' AS text,
        value -> 'metadata' AS metadata
    FROM items WHERE neuron LIKE 'memory/%' AND collection = 'rows';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('_deliveries',49);
INSERT INTO "sqlite_sequence" VALUES('_delayed',14);
INSERT INTO "sqlite_sequence" VALUES('_entries',114);
INSERT INTO "sqlite_sequence" VALUES('_dead',1);
COMMIT;
