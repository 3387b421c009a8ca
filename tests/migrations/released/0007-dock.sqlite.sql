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
INSERT INTO "_counters" VALUES('membership',1);
INSERT INTO "_counters" VALUES('identity',149959818722685);
INSERT INTO "_counters" VALUES('clock_step',0);
INSERT INTO "_counters" VALUES('clock_behind',0);
INSERT INTO "_counters" VALUES('created_at',1798786072195449);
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
INSERT INTO "_declared_types" VALUES('db.execution','dev','{"private": true, "handles": {"db.execution.admit": null, "db.execution.alarm": null, "db.execution.cancel": "db.execution.snapshot", "db.execution.ended": null, "db.execution.launch": "db.execution.snapshot", "db.execution.progress": null, "db.execution.read": "db.execution.snapshot", "db.execution.read-operations": "db.execution.operations", "db.execution.resolve-operation": "db.execution.snapshot", "db.execution.retry": "db.execution.snapshot", "db.execution.revoke": null, "db.execution.start": "db.execution.snapshot", "db.execution.unblock": "db.execution.snapshot", "db.execution.watch": null, "db.execution.withdraw": null, "db.restored": null, "dock.cleared": null}, "broadcasts": {}, "capabilities": [], "emits": ["db.execution.terminal", "db.execution.waiting"], "sends": ["db.execution.ended", "db.execution.enlist", "db.execution.enqueue", "db.execution.retry", "db.execution.terminal", "db.execution.waiting", "db.execution.watch", "db.execution.withdraw"], "calls": []}');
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
INSERT INTO "_declared_types" VALUES('dock.berth','dev','{"private": false, "handles": {"dock.moored": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO "_declared_types" VALUES('dock.unload','dev','{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
INSERT INTO "_declared_types" VALUES('dock.convoy','dev','{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
INSERT INTO "_declared_types" VALUES('dock.patrol','dev','{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
INSERT INTO "_declared_types" VALUES('dock.tide','dev','{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null, "db.started": null}, "broadcasts": {"db.started": "queue"}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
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
INSERT INTO "_delayed" VALUES(1,'647484620619cf7242485e3a0a5d2f34','dock.tide/workspace.queue','alarm:cron','alarm','db.execution.tick',1,'{"is_cron":true}','647484620619cf7242485e3a0a5d2f34','dock.tide/workspace.queue',0,1767225600008604,1767247200000000,'6474846205ca7c20629f6fbed82c07cd','6474846205ca7c20629f6fbed82c07cd',NULL,1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,0);
INSERT INTO "_delayed" VALUES(2,'64748462073047a0f7c1bd874da5e709','sensors.device/pier','alarm:silence','alarm','sensors.check-silence',1,'{"due_at":"2026-01-01T02:00:00.010000Z"}','64748462073047a0f7c1bd874da5e709','sensors.device/pier',0,1767225600013060,1767232800010000,'6474846206a8a9fc11e2abb6cbf40874','6474846206a8a9fc11e2abb6cbf40874',NULL,1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,0);
INSERT INTO "_delayed" VALUES(6,'6474846209196039ea7e9d498c778ea6','dock.unload/workspace.queue','alarm:start','alarm','db.execution.tick',1,'{"is_cron":false}','6474846209196039ea7e9d498c778ea6','dock.unload/workspace.queue',0,1767225600020886,221845392000000000,'6474846206f77a3decec04e7fa78b702','6474846208c937157a1d50068d723104',NULL,1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,0);
INSERT INTO "_delayed" VALUES(10,'6474849b424f68d14d2b9deb1beb3711','db.execution/4c1029697ee358715d3a14a2add817c4.ida','alarm:next','alarm','db.execution.alarm',1,'{"due_at":"2026-01-02T00:00:00.021025Z"}','6474849b424f68d14d2b9deb1beb3711','db.execution/4c1029697ee358715d3a14a2add817c4.ida',0,1767225660024054,1767312000021025,'6474846206f77a3decec04e7fa78b702','6474849b424f6820e005b86051ef1922',NULL,1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,1);
INSERT INTO "_delayed" VALUES(12,'64748546eae2149a966e12778c1745a7','db.execution/4c1029697ee358715d3a14a2add817c4.patrol','alarm:next','alarm','db.execution.alarm',1,'{"due_at":"2026-01-01T01:04:00.021025Z"}','64748546eae2149a966e12778c1745a7','db.execution/4c1029697ee358715d3a14a2add817c4.patrol',0,1767225840021025,1767229440021025,'64748462079dc13a17a18e9b14e8823c','64748546eae213408a5006c1ec188efb',NULL,1,NULL,NULL,0,0,NULL,NULL,NULL,NULL,1);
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
INSERT INTO "_entries" VALUES(1,'dock.tide/workspace.queue',0,1,1767225600008604,'db.started',1,'db.client/workspace.start','6474846205ca7c20629f6fbed82c07cd','6474846205ca7c20629f6fbed82c07cd',NULL,NULL,'handled',NULL,'{}',0,'["send","",0,1,1269,0,0,0,0,{"alarms":{"alarm:cron":["db.execution.tick",1,"{\"is_cron\":true}",null,1767247200000000,21599991396]}}]','=');
INSERT INTO "_entries" VALUES(2,'dock.berth/east',0,1,1767225600010087,'dock.moored',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846205e1dc4d6879fc6879c0b857','6474846205e1dc4d6879fc6879c0b857',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"ship":"ida","tons":5.0}',0,'["send","",0,1,2372,0,0,0,0,{}]','=');
INSERT INTO "_entries" VALUES(3,'dock.berth/east',0,2,1767225600010087,'dock.moored',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846206183c83ab7fe862701cf72d','6474846206183c83ab7fe862701cf72d',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"ship":"ida","tons":7.0}',0,'["send","",0,1,1507,0,0,0,0,{}]','~0 45 4 771549 45 4 771598 23 0 ');
INSERT INTO "_entries" VALUES(4,'dock.berth/east',0,3,1767225600010945,'dock.moored',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','64748462066489458ddd3234442818de','64748462066489458ddd3234442818de',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"ship":"ola","tons":1.0}',0,'["send","",0,1,1144,0,0,0,0,{}]','~0 9 2 id11 34 4 858049 45 4 858098 23 0 ');
INSERT INTO "_entries" VALUES(5,'sensors.device/pier',0,1,1767225600013060,'sensors.readings',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846206a8a9fc11e2abb6cbf40874','6474846206a8a9fc11e2abb6cbf40874',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"device":"pier","node":"","state":"ONLINE","sensed_at":"2026-01-01T00:00:00Z","readings":[{"sensor":"air","state":"OK","value":4.0,"unit":null,"token":"Cel","carried":true}]}',0,'["send","",0,1,2169,0,0,0,2,{"alarms":{"alarm:silence":["sensors.check-silence",1,"{\"due_at\":\"2026-01-01T02:00:00.010000Z\"}",null,1767232800010000,7199996940]}}]','=');
INSERT INTO "_entries" VALUES(6,'sensors.device/pier',1,1,1767225600013060,'sensors.online',1,NULL,'647484620730467a7c65c1e582e2e662','6474846206a8a9fc11e2abb6cbf40874','6474846206a8a9fc11e2abb6cbf40874','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"device":"pier","node":"","at":"2026-01-01T00:00:00.010891Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(7,'sensors.device/pier',1,2,1767225600013060,'sensors.readings',1,NULL,'6474846207304d47c8a70639eb1167b3','6474846206a8a9fc11e2abb6cbf40874','6474846206a8a9fc11e2abb6cbf40874','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"device":"pier","node":"","state":"ONLINE","sensed_at":"2026-01-01T00:00:00Z","readings":[{"sensor":"air","state":"OK","value":277.15,"unit":"K","token":"Cel","carried":true}]}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(8,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy',0,1,1767225600013721,'db.execution.start',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846206f77a3decec04e7fa78b702','6474846206f77a3decec04e7fa78b702',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"worker":"dock.convoy","goal":["ida","ola"],"policy":null,"origin":null,"notices":["waiting","finished"],"retry_of":null,"priority":0,"goal_version":1}',0,'["ask","",0,1,1569,0,0,0,1,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','?
=');
INSERT INTO "_entries" VALUES(9,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy',1,1,1767225600013721,'db.execution.start',1,'db.execution/4c1029697ee358715d3a14a2add817c4.ida','6474846207599e449558867f5ba91faf','6474846206f77a3decec04e7fa78b702','6474846206f77a3decec04e7fa78b702','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"worker":"dock.unload","goal":"ida","policy":null,"origin":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","notices":[],"retry_of":null,"priority":0,"goal_version":1}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(10,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy',1,2,1767225600013721,'db.execution.snapshot',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','647484620759981337ebdcd9e87a1613','6474846206f77a3decec04e7fa78b702','6474846206f77a3decec04e7fa78b702','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","goal":["ida","ola"],"worker":"dock.convoy","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"running","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.012152Z","updated_at":"2026-01-01T00:00:00.012152Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(11,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',0,1,1767225600015786,'db.execution.start',1,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy','6474846207599e449558867f5ba91faf','6474846206f77a3decec04e7fa78b702','6474846206f77a3decec04e7fa78b702','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"worker":"dock.unload","goal":"ida","policy":null,"origin":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","notices":[],"retry_of":null,"priority":0,"goal_version":1}',0,'["send","",1,1,2065,0,0,0,1,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','=');
INSERT INTO "_entries" VALUES(12,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',1,1,1767225600015786,'db.execution.enqueue',1,'dock.unload/workspace.queue','6474846207daa23c4826867323a7711a','6474846206f77a3decec04e7fa78b702','6474846207599e449558867f5ba91faf',NULL,NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","started_at":"2026-01-01T00:00:00.013721Z","priority":0}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(13,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',1,2,1767225600015786,'db.execution.snapshot',1,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy','6474846207daa9e41846d424c17c6279','6474846206f77a3decec04e7fa78b702','6474846207599e449558867f5ba91faf','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","goal":"ida","worker":"dock.unload","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"pending","revision":0,"attempt_count":0,"active_attempt":null,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.013721Z","updated_at":"2026-01-01T00:00:00.013721Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(14,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy',0,2,1767225600016287,'db.execution.snapshot',1,'db.execution/4c1029697ee358715d3a14a2add817c4.ida','6474846207daa9e41846d424c17c6279','6474846206f77a3decec04e7fa78b702','6474846207599e449558867f5ba91faf','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","goal":"ida","worker":"dock.unload","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"pending","revision":0,"attempt_count":0,"active_attempt":null,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.013721Z","updated_at":"2026-01-01T00:00:00.013721Z"}',0,'["reply","",2,2,501,0,0,2,1,{"key":null,"original":"db.execution.start 1 {\"worker\":\"dock.unload\",\"goal\":\"ida\",\"policy\":null,\"origin\":\"db.execution/4c1029697ee358715d3a14a2add817c4.convoy\",\"notices\":[],\"retry_of\":null,\"priority\":0,\"goal_version\":1}","is_replayed":false,"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','?
~0 222 1 1223 365 4 2152592 98 2 id692 69 4 3721765 67 22 599e449558867f5ba91faf854 139 1 0994 17 1 01013 35 1 01049 248 0 ');
INSERT INTO "_entries" VALUES(15,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy',1,3,1767225600016287,'db.execution.start',1,'db.execution/4c1029697ee358715d3a14a2add817c4.ola','6474846207f9ffcb40212ef7cca5a5a1','6474846206f77a3decec04e7fa78b702','6474846207daa9e41846d424c17c6279','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"worker":"dock.unload","goal":"ola","policy":null,"origin":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","notices":[],"retry_of":null,"priority":0,"goal_version":1}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(16,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol',0,1,1767225600016745,'db.execution.start',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','64748462079dc13a17a18e9b14e8823c','64748462079dc13a17a18e9b14e8823c',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"worker":"dock.patrol","goal":1,"policy":null,"origin":null,"notices":["waiting","finished"],"retry_of":null,"priority":0,"goal_version":1}',0,'["ask","",0,1,1932,0,0,0,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]},"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T00:00:07.516745Z\"}",null,1767225607516745,7500000]}}]','?
=');
INSERT INTO "_entries" VALUES(17,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol',1,1,1767225600016745,'db.execution.snapshot',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','64748462081699a1cf6a659eb4862b21','64748462079dc13a17a18e9b14e8823c','64748462079dc13a17a18e9b14e8823c','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.patrol","goal":1,"worker":"dock.patrol","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"running","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.014813Z","updated_at":"2026-01-01T00:00:00.014813Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(18,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol',0,2,1767225600017843,'db.execution.progress',1,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol','64748462085b34f6259f4329e6f4590b','64748462079dc13a17a18e9b14e8823c',NULL,NULL,'handled',NULL,'{"operations":{"look":"completed"}}',0,'["post","",0,1,0,0,0,1,2,{"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T00:04:00.017843Z\"}",null,1767225840017843,240000000]}}]','?
~0 190 4 runn194 16 1 1211 48 35 null,"other_blockers":[],"decisions464 282 3 481749 83 48 operation:look":{"kind":"call","status":"running912 33 104 6745Z","due_at":null,"seconds":null,"blocker":null,"ticket":"bcd7c0c901fb.4","is_safe":false,"tries":0,"1232 60 5 "str"1296 46 1 01343 17 1 01361 35 1 31397 123 11 0:07.5167451531 91 4 fals1625 44 0 ');
INSERT INTO "_entries" VALUES(19,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol',1,2,1767225600017843,'db.execution.enlist',1,'db.execution.roster/main','64748462085b312ebad640fb19488dec','64748462079dc13a17a18e9b14e8823c','64748462085b34f6259f4329e6f4590b',NULL,NULL,NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(20,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol',1,3,1767225600017843,'db.execution.waiting',1,NULL,'64748462085b3af1d9b8a714e61a441c','64748462079dc13a17a18e9b14e8823c','64748462085b34f6259f4329e6f4590b','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.patrol","name":"patrol","state":"waiting","revision":2,"blocker":{"id":"e8aa86e3db47","kind":"dependency-pending","text":"Sleeping.","party":"starter","due_at":"2026-01-01T00:04:00.017843Z","expires_at":null,"dependency":null,"signals":[]}}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(21,'dock.unload/workspace.queue',0,1,1767225600019603,'db.execution.enqueue',1,'db.execution/4c1029697ee358715d3a14a2add817c4.ida','6474846207daa23c4826867323a7711a','6474846206f77a3decec04e7fa78b702','6474846207599e449558867f5ba91faf',NULL,'handled',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","started_at":"2026-01-01T00:00:00.013721Z","priority":0}',0,'["send","",1,1,3817,0,0,0,1,{"alarms":{"alarm:start":null}}]','{"places":[0,0,{"0 0":""}],"waiting":[0,0,{"db.execution/4c1029697ee358715d3a14a2add817c4.ida":""}],"running":[0,0,{"db.execution/4c1029697ee358715d3a14a2add817c4.ida":"="}]}
=');
INSERT INTO "_entries" VALUES(22,'dock.unload/workspace.queue',1,1,1767225600019603,'db.execution.admit',1,'db.execution/4c1029697ee358715d3a14a2add817c4.ida','6474846208c936f25a92118719c78df4','6474846206f77a3decec04e7fa78b702','6474846207daa23c4826867323a7711a',NULL,NULL,NULL,'{"started_at":"2026-01-01T00:00:00.013721Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(23,'db.execution/4c1029697ee358715d3a14a2add817c4.doubt',0,1,1767225600019603,'db.execution.start',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','647484620886a30736fdcfad77122fd3','647484620886a30736fdcfad77122fd3',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"worker":"dock.patrol","goal":3,"policy":null,"origin":null,"notices":["waiting","finished"],"retry_of":null,"priority":0,"goal_version":1}',0,'["ask","",0,1,1064,0,0,0,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]},"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T00:00:07.519603Z\"}",null,1767225607519603,7500000]}}]','?
=');
INSERT INTO "_entries" VALUES(24,'db.execution/4c1029697ee358715d3a14a2add817c4.doubt',1,1,1767225600019603,'db.execution.snapshot',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474846208c93f773458a748e9bb17bc','647484620886a30736fdcfad77122fd3','647484620886a30736fdcfad77122fd3','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.doubt","goal":3,"worker":"dock.patrol","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"running","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.018539Z","updated_at":"2026-01-01T00:00:00.018539Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(25,'db.execution/4c1029697ee358715d3a14a2add817c4.ola',0,1,1767225600019603,'db.execution.start',1,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy','6474846207f9ffcb40212ef7cca5a5a1','6474846206f77a3decec04e7fa78b702','6474846207daa9e41846d424c17c6279','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"worker":"dock.unload","goal":"ola","policy":null,"origin":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","notices":[],"retry_of":null,"priority":0,"goal_version":1}',0,'["send","",3,1,3316,0,0,0,1,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','=');
INSERT INTO "_entries" VALUES(26,'db.execution/4c1029697ee358715d3a14a2add817c4.ola',1,1,1767225600019603,'db.execution.enqueue',1,'dock.unload/workspace.queue','6474846208c937157a1d50068d723104','6474846206f77a3decec04e7fa78b702','6474846207f9ffcb40212ef7cca5a5a1',NULL,NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ola","started_at":"2026-01-01T00:00:00.016287Z","priority":0}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(27,'db.execution/4c1029697ee358715d3a14a2add817c4.ola',1,2,1767225600019603,'db.execution.snapshot',1,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy','6474846208c9342a85776e9add84f39e','6474846206f77a3decec04e7fa78b702','6474846207f9ffcb40212ef7cca5a5a1','4c1029697ee358715d3a14a2add817c4',NULL,NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ola","goal":"ola","worker":"dock.unload","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"pending","revision":0,"attempt_count":0,"active_attempt":null,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.016287Z","updated_at":"2026-01-01T00:00:00.016287Z"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(28,'dock.unload/workspace.queue',0,2,1767225600020886,'db.execution.enqueue',1,'db.execution/4c1029697ee358715d3a14a2add817c4.ola','6474846208c937157a1d50068d723104','6474846206f77a3decec04e7fa78b702','6474846207f9ffcb40212ef7cca5a5a1',NULL,'handled',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ola","started_at":"2026-01-01T00:00:00.016287Z","priority":0}',0,'["send","",1,1,1283,0,0,1,0,{"alarms":{"alarm:start":["db.execution.tick",1,"{\"is_cron\":false}",null,221845392000000000,220078166399979114]}}]','{"places":[0,0,{"0 0":"="}],"waiting":[0,0,{"db.execution/4c1029697ee358715d3a14a2add817c4.ola":"="}]}
={"lanes":{},"cron":null,"due_at":null}');
INSERT INTO "_entries" VALUES(29,'db.execution/4c1029697ee358715d3a14a2add817c4.doubt',0,2,1767225600020886,'db.execution.progress',1,'db.execution/4c1029697ee358715d3a14a2add817c4.doubt','6474846209196eb2ce164dba0ff18e02','647484620886a30736fdcfad77122fd3',NULL,NULL,'handled',NULL,'{"operations":{"look":"uncertain"}}',0,'["post","",0,1,0,0,0,1,2,{"alarms":{"alarm:next":null}}]','?
~0 189 4 runn193 16 1 1210 36 34 1,"blocker":null,"other_blockers":496 54 0 556 240 5 18539801 123 7 running933 32 5 19603970 27 4 null1000 25 16 "bcd7c0c901fb.7"1029 193 1 61223 41 14 null,"stop":nu1520 52 1 "944 18 18 7.519603Z","queue"1584 81 4 fals1668 44 0 ');
INSERT INTO "_entries" VALUES(30,'db.execution/4c1029697ee358715d3a14a2add817c4.doubt',1,2,1767225600020886,'db.execution.enlist',1,'db.execution.roster/main','6474846209196d71b83e90ec17e0aa3c','647484620886a30736fdcfad77122fd3','6474846209196eb2ce164dba0ff18e02',NULL,NULL,NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(31,'db.execution/4c1029697ee358715d3a14a2add817c4.doubt',1,3,1767225600020886,'db.execution.waiting',1,NULL,'6474846209196d32b5d32b1666194cb1','647484620886a30736fdcfad77122fd3','6474846209196eb2ce164dba0ff18e02','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.doubt","name":"doubt","state":"waiting","revision":2,"blocker":{"id":"bdf7bf6af205","kind":"outcome-uncertain","text":"It is not known whether the Operation ''look'' took effect. ConnectionResetError","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":[]}}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(32,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',0,2,1767225600020886,'db.execution.admit',1,'dock.unload/workspace.queue','6474846208c936f25a92118719c78df4','6474846206f77a3decec04e7fa78b702','6474846207daa23c4826867323a7711a',NULL,'handled',NULL,'{"started_at":"2026-01-01T00:00:00.013721Z"}',0,'["send","",1,1,1283,0,0,2,0,{"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T00:00:07.520886Z\"}",null,1767225607520886,7500000]}}]','?
~0 191 4 pend195 16 1 0212 17 1 0230 18 4 null249 378 4 3721631 61 40 },"began_at":null,"has_streamed":false,"1008 61 0 1070 107 29 null,"queue":"waiting","prior1232 115 0 ');
INSERT INTO "_entries" VALUES(33,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy',0,3,1767225600020886,'db.execution.snapshot',1,'db.execution/4c1029697ee358715d3a14a2add817c4.ola','6474846208c9342a85776e9add84f39e','6474846206f77a3decec04e7fa78b702','6474846207f9ffcb40212ef7cca5a5a1','4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ola","goal":"ola","worker":"dock.unload","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"pending","revision":0,"attempt_count":0,"active_attempt":null,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.016287Z","updated_at":"2026-01-01T00:00:00.016287Z"}',0,'["reply","",2,2,1283,0,0,3,3,{"key":null,"original":"db.execution.start 1 {\"worker\":\"dock.unload\",\"goal\":\"ola\",\"policy\":null,\"origin\":\"db.execution/4c1029697ee358715d3a14a2add817c4.convoy\",\"notices\":[],\"retry_of\":null,\"priority\":0,\"goal_version\":1}","is_replayed":false,"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]','?
~0 202 4 runn206 16 1 2223 48 35 null,"other_blockers":[],"decisions800 282 4 57861086 82 54 operation:start ola 1":{"kind":"ask","status":"running1760 32 5 162871797 42 75 null,"ticket":"6474846207f9ffcb40212ef7cca5a5a1","is_safe":false,"tries":0,2128 111 1 12240 17 2 492259 35 0 2295 201 4 fals2499 44 0 ');
INSERT INTO "_entries" VALUES(34,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy',1,4,1767225600020886,'db.execution.enlist',1,'db.execution.roster/main','64748462091967e59ca5499d004ae545','6474846206f77a3decec04e7fa78b702','6474846208c9342a85776e9add84f39e',NULL,NULL,NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(35,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy',1,5,1767225600020886,'db.execution.waiting',1,NULL,'6474846209196554de1b372ad3fbf47a','6474846206f77a3decec04e7fa78b702','6474846208c9342a85776e9add84f39e','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","name":"convoy","state":"waiting","revision":3,"blocker":{"id":"5ea882b90bf7","kind":"dependency-pending","text":"Waiting for db.execution/4c1029697ee358715d3a14a2add817c4.ida.","party":"starter","due_at":null,"expires_at":null,"dependency":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","signals":[]}}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(36,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy',1,6,1767225600020886,'db.execution.waiting',1,NULL,'6474846209196534baf3897a3e70f16a','6474846206f77a3decec04e7fa78b702','6474846208c9342a85776e9add84f39e','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","name":"convoy","state":"waiting","revision":4,"blocker":{"id":"17795c7e0127","kind":"dependency-pending","text":"Waiting for db.execution/4c1029697ee358715d3a14a2add817c4.ola.","party":"starter","due_at":null,"expires_at":null,"dependency":"db.execution/4c1029697ee358715d3a14a2add817c4.ola","signals":[]}}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(37,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',0,3,1767225600021025,'db.execution.progress',1,'db.execution/4c1029697ee358715d3a14a2add817c4.ida','6474846209221101ded733e8b421eaeb','6474846206f77a3decec04e7fa78b702',NULL,NULL,'handled',NULL,'{"operations":{"tie":"completed"}}',0,'["post","",0,1,0,0,0,2,2,{"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T00:01:00.021025Z\"}",null,1767225660021025,60000000]}}]','?
~0 191 4 runn195 16 1 1212 48 45 null,"other_blockers":[],"decisions":0,"statu480 321 5 19603806 62 52 operation:tie":{"kind":"call","status":"running","si928 28 8 0886Z","1264 38 55 null,"ticket":"bcd7c0c901fb.11","is_safe":false,"tries"1984 64 5 "str"2052 71 1 02124 17 1 02142 36 1 02179 123 11 0:07.5208862313 95 4 fals2411 44 0 ');
INSERT INTO "_entries" VALUES(38,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',1,3,1767225600021025,'db.execution.enlist',1,'db.execution.roster/main','6474846209221914eac1c14f30e9c5cc','6474846206f77a3decec04e7fa78b702','6474846209221101ded733e8b421eaeb',NULL,NULL,NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(39,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',1,4,1767225600021025,'db.execution.waiting',1,NULL,'6474846209221cda3d15eef738c1962e','6474846206f77a3decec04e7fa78b702','6474846209221101ded733e8b421eaeb','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","name":"ida","state":"waiting","revision":2,"blocker":{"id":"c04a05ad9fe2","kind":"dependency-pending","text":"Waiting for dock.cleared.","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":["dock.cleared"]}}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(40,'db.execution.roster/main',0,1,1767225600021786,'db.execution.enlist',1,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol','64748462085b312ebad640fb19488dec','64748462079dc13a17a18e9b14e8823c','64748462085b34f6259f4329e6f4590b',NULL,'handled',NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}',0,'["send","",2,1,3943,0,0,0,0,{}]','{"starters":[0,0,{"db.execution/4c1029697ee358715d3a14a2add817c4.patrol":"="}]}
');
INSERT INTO "_entries" VALUES(41,'db.execution.roster/main',0,2,1767225600021786,'db.execution.enlist',1,'db.execution/4c1029697ee358715d3a14a2add817c4.doubt','6474846209196d71b83e90ec17e0aa3c','647484620886a30736fdcfad77122fd3','6474846209196eb2ce164dba0ff18e02',NULL,'handled',NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}',0,'["send","",2,1,900,0,0,0,0,{}]','{"starters":[0,1,{"db.execution/4c1029697ee358715d3a14a2add817c4.doubt":"="}]}
');
INSERT INTO "_entries" VALUES(42,'db.execution.roster/main',0,3,1767225600021786,'db.execution.enlist',1,'db.execution/4c1029697ee358715d3a14a2add817c4.convoy','64748462091967e59ca5499d004ae545','6474846206f77a3decec04e7fa78b702','6474846208c9342a85776e9add84f39e',NULL,'handled',NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}',0,'["send","",4,1,900,0,0,0,0,{}]','{"starters":[0,2,{"db.execution/4c1029697ee358715d3a14a2add817c4.convoy":"="}]}
');
INSERT INTO "_entries" VALUES(43,'db.execution.roster/main',0,4,1767225600021786,'db.execution.enlist',1,'db.execution/4c1029697ee358715d3a14a2add817c4.ida','6474846209221914eac1c14f30e9c5cc','6474846206f77a3decec04e7fa78b702','6474846209221101ded733e8b421eaeb',NULL,'handled',NULL,'{"principal_id":"4c1029697ee358715d3a14a2add817c4"}',0,'["send","",3,1,761,0,0,0,0,{}]','{"starters":[0,3,{"db.execution/4c1029697ee358715d3a14a2add817c4.ida":"="}]}
');
INSERT INTO "_entries" VALUES(44,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',0,4,1767225660022661,'db.execution.alarm',1,'db.execution/4c1029697ee358715d3a14a2add817c4.ida','6474846209221cd9247a8333f7b0b7d2','6474846206f77a3decec04e7fa78b702','6474846209221101ded733e8b421eaeb',NULL,'handled',NULL,'{"due_at":"2026-01-01T00:01:00.021025Z"}',0,'["alarm","",0,1,1631,60000005,0,4,0,{"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T00:01:07.522661Z\"}",null,1767225667522661,7500000]}}]','?
~0 191 4 wait195 16 1 2212 48 41 {"id":"c04a05ad9fe2","kind":"dependency-p1168 140 6 other_272 348 11 0:00.021025631 783 68 wait:sleep 4f53cda18c2baa0c0354bb5f9a3ecbe5 1":{"kind":"sleep","stat736 71 7 1T00:01814 23 40 60.0,"blocker":{"id":"ef38e6faea77","kin1152 32 8 Sleeping1208 30 0 1472 23 12 1025Z","expi1248 42 0 1304 108 11 },"began_at1056 25 10 0886Z","ha1712 24 1 11737 17 1 31755 36 1 31792 126 8 0.0210251926 142 0 ');
INSERT INTO "_entries" VALUES(45,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',0,5,1767225660024054,'db.execution.progress',1,'db.execution/4c1029697ee358715d3a14a2add817c4.ida','6474849b424f6820e005b86051ef1922','6474846206f77a3decec04e7fa78b702',NULL,NULL,'handled',NULL,'{"operations":{"lift":"completed"}}',0,'["post","",0,1,0,0,0,4,1,{"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-02T00:00:00.021025Z\"}",null,1767312000021025,86339996971]}}]','?
~0 191 4 runn195 16 1 3212 48 45 null,"other_blockers":[],"decisions":0,"statu480 322 4 1030806 781 55 ,"operation:lift":{"kind":"call","status":"running","si928 21 15 1:00.022661Z","1264 38 12 null,"ticket1696 17 27 5","is_safe":false,"tries":1072 29 4 fals1104 30 18 "str"}},"began_at"1232 24 9 0886Z","h1632 25 1 21658 17 1 71677 36 1 41714 117 17 1T00:01:07.5226611848 142 0 ');
INSERT INTO "_entries" VALUES(46,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',1,5,1767225660024054,'db.execution.waiting',1,NULL,'6474849b424f67d4eece328bff7b118e','6474846206f77a3decec04e7fa78b702','6474849b424f6820e005b86051ef1922','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","name":"ida","state":"waiting","revision":4,"blocker":{"id":"c04a05ad9fe2","kind":"dependency-pending","text":"Waiting for dock.cleared.","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":["dock.cleared"]}}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(47,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol',0,3,1767225840019192,'db.execution.alarm',1,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol','64748462085b38f478de58575487ce1e','64748462079dc13a17a18e9b14e8823c','64748462085b34f6259f4329e6f4590b',NULL,'handled',NULL,'{"due_at":"2026-01-01T00:04:00.017843Z"}',0,'["alarm","",0,1,1344,240000005,0,3,0,{"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T00:04:07.519192Z\"}",null,1767225847519192,7500000]}}]','?
~0 90 1 191 99 4 wait194 16 1 2211 48 93 {"id":"e8aa86e3db47","kind":"dependency-pending","text":"Sleeping.","party":"starter","due_at672 25 65 7843Z","expires_at":null,"dependency":null,"signals":[]},"other_b272 48 1 1321 248 11 0:00.017843580 81 89 "wait:sleep 4f53cda18c2baa0c0354bb5f9a3ecbe5 1":{"kind":"sleep","status":"waiting","since672 18 21 0:00.017843Z","due_at672 25 126 7843Z","seconds":240.0,"blocker":{"id":"e8aa86e3db47","kind":"dependency-pending","text":"Sleeping.","party":"starter","due_at672 25 227 7843Z","expires_at":null,"dependency":null,"signals":[]},"ticket":null,"is_safe":true,"tries":0,"value":null,"is_optional":false,"is_claimed":true,"returns":null}},"began_at":null,"has_streamed":true,"ends":1,"history_bytes":5,752 34 1 5788 126 8 0.017843922 138 0 ');
INSERT INTO "_entries" VALUES(48,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol',0,4,1767225840020494,'db.execution.progress',1,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol','64748546eac0dd08552f233a8c25166a','64748462079dc13a17a18e9b14e8823c',NULL,NULL,'handled',NULL,'{"operations":{}}',0,'["post","",0,1,1,0,0,3,0,{}]','?
~0 210 1 3211 364 5 17848580 81 63 },"began_at":"2026-01-01T00:04:00.019192Z","has_streamed":false976 63 1 71040 272 0 ');
INSERT INTO "_entries" VALUES(49,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol',0,5,1767225840021025,'db.execution.progress',1,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol','64748546eae213408a5006c1ec188efb','64748462079dc13a17a18e9b14e8823c',NULL,NULL,'handled',NULL,'{"operations":{"look":"completed"}}',0,'["post","",0,1,0,0,0,3,1,{"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T01:04:00.021025Z\"}",null,1767229440021025,3600000000]}}]','?
~0 190 4 runn194 16 1 4211 48 35 null,"other_blockers":[],"decisions464 282 4 0493750 82 48 operation:look":{"kind":"call","status":"running912 33 104 0494Z","due_at":null,"seconds":null,"blocker":null,"ticket":"bcd7c0c901fb.19","is_safe":false,"tries":0,1232 61 5 "str"1297 71 1 01369 17 1 01387 35 2 181424 120 14 0:04:07.5191921558 138 0 ');
INSERT INTO "_entries" VALUES(50,'db.execution/4c1029697ee358715d3a14a2add817c4.patrol',1,4,1767225840021025,'db.execution.waiting',1,NULL,'64748546eae219a6cca74147f6be1f72','64748462079dc13a17a18e9b14e8823c','64748546eae213408a5006c1ec188efb','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.patrol","name":"patrol","state":"waiting","revision":5,"blocker":{"id":"22e9238531e8","kind":"dependency-pending","text":"Sleeping.","party":"starter","due_at":"2026-01-01T01:04:00.021025Z","expires_at":null,"dependency":null,"signals":[]}}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(51,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',0,6,1767225900025010,'dock.cleared',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','6474858023d70664eec513220def88f8','6474858023d70664eec513220def88f8',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"by":"customs"}',0,'["send","",0,1,1857,0,0,5,1,{}]','?
~0 211 1 4212 55 12 c04a05ad9fe2279 516 11 1:00.024054806 380 1 11187 62 11 0:00.0210251260 49 12 c04a05ad9fe21321 336 1 31658 17 2 111677 35 2 161714 180 0 1914 96 0 ');
INSERT INTO "_entries" VALUES(52,'db.execution/4c1029697ee358715d3a14a2add817c4.ida',1,6,1767225900025010,'db.execution.waiting',1,NULL,'64748580244b2628cc45782198a6416d','6474858023d70664eec513220def88f8','6474858023d70664eec513220def88f8','4c1029697ee358715d3a14a2add817c4','unrouted',NULL,'{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","name":"ida","state":"waiting","revision":5,"blocker":{"id":"52ed9fa92751","kind":"dependency-pending","text":"Waiting for dock.cleared.","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":["dock.cleared"]}}',NULL,NULL,NULL);
INSERT INTO "_entries" VALUES(53,'db.execution/4c1029697ee358715d3a14a2add817c4.ola',0,2,1767225900026864,'dock.cleared',1,'db.client/4c1029697ee358715d3a14a2add817c4.script','647485802433385539be5f23f001b671','647485802433385539be5f23f001b671',NULL,'4c1029697ee358715d3a14a2add817c4','handled',NULL,'{"by":"customs"}',0,'["send","",0,1,2236,0,0,2,0,{}]','?
~0 950 0 970 97 0 ');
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
CREATE TABLE _hours_cargo (
	_hour TEXT NOT NULL, 
	_label BIGINT NOT NULL, 
	_count BIGINT NOT NULL, 
	_last_time TEXT NOT NULL, 
	tons_count BIGINT, 
	tons_min DOUBLE, 
	tons_max DOUBLE, 
	tons_sum DOUBLE, 
	PRIMARY KEY (_hour, _label)
)
 WITHOUT ROWID

;
INSERT INTO "_hours_cargo" VALUES('2026-01-01T00:00:00.000Z',1,2,'2026-01-01T00:00:00.008Z',2,5.0,7.0,12.0);
INSERT INTO "_hours_cargo" VALUES('2026-01-01T00:00:00.000Z',2,1,'2026-01-01T00:00:00.009Z',1,1.0,1.0,1.0);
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
INSERT INTO "_hours_readings" VALUES('2026-01-01T00:00:00.000Z',1,1,'2026-01-01T00:00:00.000Z',1,277.15,277.15,277.15,1,4.0,4.0,4.0);
CREATE TABLE _indexed (
	neuron TEXT NOT NULL, 
	field TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (neuron, field)
)
 WITHOUT ROWID

;
INSERT INTO "_indexed" VALUES('dock.berth/east','dock.berth ship','"ola"');
CREATE TABLE _indexes (
	type TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	PRIMARY KEY (type)
);
INSERT INTO "_indexes" VALUES('dock.berth','c905d90671948636b430867859f619aeea5843e3bea018c0cd74e91583ea5256');
CREATE TABLE _items (
	neuron TEXT NOT NULL, 
	collection TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	version INTEGER NOT NULL, zones TEXT, 
	PRIMARY KEY (neuron, collection, "key")
);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.convoy','operations','start ida 1','{"key":"start ida 1","target":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","request_digest":"647e7d10af8dd1fa1d84398927b898eb","safe_to_repeat":false,"phase":"completed","attempt":1,"dispatches":1,"response":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:00.016287Z","end":{"serial":1,"place":1.0,"at":"2026-01-01T00:00:00.016287Z","how":"outcome","is_optional":false,"was_idle":false},"form":null,"round":1}',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.convoy','children','db.execution/4c1029697ee358715d3a14a2add817c4.ida','{"finished":null,"earlier":null}',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.convoy','operations','start ola 1','{"key":"start ola 1","target":"db.execution/4c1029697ee358715d3a14a2add817c4.ola","request_digest":"3501e62885f59d09b0d87c344a46e44b","safe_to_repeat":false,"phase":"completed","attempt":1,"dispatches":1,"response":"db.execution/4c1029697ee358715d3a14a2add817c4.ola","failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:00.020886Z","end":{"serial":2,"place":2.0,"at":"2026-01-01T00:00:00.020886Z","how":"outcome","is_optional":false,"was_idle":false},"form":null,"round":1}',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.convoy','children','db.execution/4c1029697ee358715d3a14a2add817c4.ola','{"finished":null,"earlier":null}',1,NULL);
INSERT INTO "_items" VALUES('dock.unload/workspace.queue','running','db.execution/4c1029697ee358715d3a14a2add817c4.ida','true',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.doubt','operations','look','{"key":"look","target":"act","request_digest":"c5e82edfab305dc4de5a42d5b5b12e30","safe_to_repeat":false,"phase":"uncertain","attempt":1,"dispatches":1,"response":null,"failure":{"code":"error","reason":"ConnectionResetError"},"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:00.020886Z","end":null,"form":null,"round":1}',1,NULL);
INSERT INTO "_items" VALUES('dock.unload/workspace.queue','places','0 0','{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ola","started_at":"2026-01-01T00:00:00.016287Z","priority":0}',1,NULL);
INSERT INTO "_items" VALUES('dock.unload/workspace.queue','waiting','db.execution/4c1029697ee358715d3a14a2add817c4.ola','"0 0"',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.ida','operations','tie','{"key":"tie","target":"act","request_digest":"09113356be41325ad9c5909712214096","safe_to_repeat":false,"phase":"completed","attempt":1,"dispatches":1,"response":"tie","failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:00.021025Z","end":{"serial":1,"place":1.0,"at":"2026-01-01T00:00:00.021025Z","how":"outcome","is_optional":false,"was_idle":false},"form":null,"round":1}',1,NULL);
INSERT INTO "_items" VALUES('db.execution.roster/main','starters','db.execution/4c1029697ee358715d3a14a2add817c4.patrol','"4c1029697ee358715d3a14a2add817c4"',1,NULL);
INSERT INTO "_items" VALUES('db.execution.roster/main','starters','db.execution/4c1029697ee358715d3a14a2add817c4.doubt','"4c1029697ee358715d3a14a2add817c4"',1,NULL);
INSERT INTO "_items" VALUES('db.execution.roster/main','starters','db.execution/4c1029697ee358715d3a14a2add817c4.convoy','"4c1029697ee358715d3a14a2add817c4"',1,NULL);
INSERT INTO "_items" VALUES('db.execution.roster/main','starters','db.execution/4c1029697ee358715d3a14a2add817c4.ida','"4c1029697ee358715d3a14a2add817c4"',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.ida','operations','lift','{"key":"lift","target":"act","request_digest":"a9283c18b5890aa24ff75b5f05fae396","safe_to_repeat":false,"phase":"completed","attempt":1,"dispatches":1,"response":"lift","failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:01:00.024054Z","end":{"serial":3,"place":3.0,"at":"2026-01-01T00:01:00.024054Z","how":"outcome","is_optional":false,"was_idle":false},"form":null,"round":1}',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.ida','waits','wait:sleep 4f53cda18c2baa0c0354bb5f9a3ecbe5 1','{"end":{"serial":2,"place":2.0,"at":"2026-01-01T00:01:00.022661Z","how":"outcome","is_optional":false,"was_idle":false},"value":null,"is_dropped":false}',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.patrol','past','0','{"key":"look","target":"act","request_digest":"fd36b20531ce51378a6cafd44b47e32a","safe_to_repeat":false,"phase":"completed","attempt":1,"dispatches":1,"response":"lap 1","failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:00.017843Z","end":{"serial":1,"place":1.0,"at":"2026-01-01T00:00:00.017843Z","how":"outcome","is_optional":false,"was_idle":false},"form":null,"round":1}',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.patrol','operations','look','{"key":"look","target":"act","request_digest":"e677ad4801cf901f85cc447ddc115e69","safe_to_repeat":false,"phase":"completed","attempt":1,"dispatches":1,"response":"lap 2","failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:04:00.021025Z","end":{"serial":1,"place":1.0,"at":"2026-01-01T00:04:00.021025Z","how":"outcome","is_optional":false,"was_idle":false},"form":null,"round":2}',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.ida','waits','wait:signal b40c715804643224e6b27a7f169846f1 1','{"end":{"serial":4,"place":4.0,"at":"2026-01-01T00:05:00.025010Z","how":"outcome","is_optional":false,"was_idle":false},"value":{"alias":"dock.cleared","version":1,"fields":{"by":"customs"}},"is_dropped":false}',1,NULL);
INSERT INTO "_items" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.ola','signals','dock.cleared 0','{"alias":"dock.cleared","version":1,"fields":{"by":"customs"},"at":"2026-01-01T00:05:00.024628Z","serial":0}',1,NULL);
CREATE TABLE _labels_cargo (
	_id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	_source BIGINT NOT NULL, 
	_digest TEXT NOT NULL, 
	ship TEXT
);
INSERT INTO "_labels_cargo" VALUES(1,1,'1 8b64bc1b0aaeeaaf01bcd7be','ida');
INSERT INTO "_labels_cargo" VALUES(2,1,'1 25a0577144e2917a1850fdfa','ola');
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
INSERT INTO "_labels_readings" VALUES(1,2,'2 58b2db23745e89b70004ecec','air','K',1,'','OK','Cel');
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
INSERT INTO "_marks" VALUES('add817c42e2dc5df7816045d99d4','db.execution/4c1029697ee358715d3a14a2add817c4.convoy',5,4,1767225600013722);
INSERT INTO "_marks" VALUES('add817c42e2dc5df7816045d99d4','db.execution/4c1029697ee358715d3a14a2add817c4.doubt',7,6,1767225600019604);
INSERT INTO "_marks" VALUES('add817c42e2dc5df7816045d99d4','db.execution/4c1029697ee358715d3a14a2add817c4.ida',8,7,1767225900023154);
INSERT INTO "_marks" VALUES('add817c42e2dc5df7816045d99d4','db.execution/4c1029697ee358715d3a14a2add817c4.ola',9,8,1767225900024629);
INSERT INTO "_marks" VALUES('add817c42e2dc5df7816045d99d4','db.execution/4c1029697ee358715d3a14a2add817c4.patrol',6,5,1767225600016746);
INSERT INTO "_marks" VALUES('add817c42e2dc5df7816045d99d4','dock.berth/east',3,2,1767225600009802);
INSERT INTO "_marks" VALUES('add817c42e2dc5df7816045d99d4','sensors.device/pier',4,3,1767225600010892);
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
INSERT INTO "_module_views" VALUES(3,'dock.berth','cargo','
        SELECT s.name AS "name", r._time AS "at", l."ship" AS "ship", r."tons" AS "tons", s.neuron AS "neuron", r._sequence AS "sequence"
        FROM _sources AS s CROSS JOIN _rows_cargo AS r CROSS JOIN _labels_cargo AS l
        WHERE s.table_name = ''cargo'' AND s.neuron IS NOT NULL AND r._source = s.id AND l._id = r._label','
        SELECT s.name AS "name", r._time AS "at", l."ship" AS "ship", r."tons" AS "tons", s.neuron AS "neuron", r._sequence AS "sequence"
        FROM _sources AS s CROSS JOIN _rows_cargo AS r CROSS JOIN _labels_cargo AS l
        WHERE s.table_name = ''cargo'' AND s.neuron IS NOT NULL AND r._source = s.id AND l._id = r._label');
INSERT INTO "_module_views" VALUES(4,'dock.berth','latest_cargo','
        SELECT "name", "at", "ship", "tons", "neuron", "sequence" FROM (
            SELECT s.name AS "name", r._time AS "at", l."ship" AS "ship", r."tons" AS "tons", s.neuron AS "neuron", r._sequence AS "sequence",
                row_number() OVER (PARTITION BY s.name, s.neuron, l."ship" ORDER BY r._time DESC, r._number DESC) AS _place
            FROM _sources AS s CROSS JOIN _labels_cargo AS l CROSS JOIN _rows_cargo AS r
            WHERE s.table_name = ''cargo'' AND s.neuron IS NOT NULL AND l._source = s.id
                AND r._source = l._source AND r._time = (SELECT _time FROM _rows_cargo WHERE _source = l._source AND _label + 0 = l._id
        AND _time <= (
            SELECT _last_time FROM _hours_cargo WHERE _label = l._id ORDER BY _hour DESC LIMIT 1)
        ORDER BY _time DESC LIMIT 1) AND r._label + 0 = l._id
        ) AS candidates WHERE _place = 1','
        SELECT "name", "at", "ship", "tons", "neuron", "sequence" FROM (
            SELECT s.name AS "name", r._time AS "at", l."ship" AS "ship", r."tons" AS "tons", s.neuron AS "neuron", r._sequence AS "sequence",
                row_number() OVER (PARTITION BY s.name, s.neuron, l."ship" ORDER BY r._time DESC, r._number DESC) AS _place
            FROM _sources AS s CROSS JOIN _labels_cargo AS l CROSS JOIN _rows_cargo AS r
            WHERE s.table_name = ''cargo'' AND s.neuron IS NOT NULL AND l._source = s.id
                AND r._source = l._source AND r._time = (SELECT _time FROM _rows_cargo WHERE _source = l._source AND _label + 0 = l._id
        AND _time <= (
            SELECT _last_time FROM _hours_cargo WHERE _label = l._id ORDER BY _hour DESC LIMIT 1)
        ORDER BY _time DESC LIMIT 1) AND r._label + 0 = l._id
        ) AS candidates WHERE _place = 1');
INSERT INTO "_module_views" VALUES(5,'dock.berth','hourly_cargo','
        SELECT s.name AS "name", l."ship", h._hour AS "hour", s.neuron,
            CAST(min(h."tons_min") AS double precision) AS "tons_min", CAST(max(h."tons_max") AS double precision) AS "tons_max", CAST(sum(h."tons_sum") / nullif(CAST(sum(h."tons_count") AS double precision), 0) AS double precision) AS "tons_mean", CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_cargo AS l CROSS JOIN _hours_cargo AS h
        WHERE s.table_name = ''cargo'' AND s.neuron IS NOT NULL AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, l."ship", h._hour','
        SELECT s.name AS "name", l."ship", h._hour AS "hour", s.neuron,
            CAST(min(h."tons_min") AS double precision) AS "tons_min", CAST(max(h."tons_max") AS double precision) AS "tons_max", CAST(sum(h."tons_sum") / nullif(CAST(sum(h."tons_count") AS double precision), 0) AS double precision) AS "tons_mean", CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_cargo AS l CROSS JOIN _hours_cargo AS h
        WHERE s.table_name = ''cargo'' AND s.neuron IS NOT NULL AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, l."ship", h._hour');
INSERT INTO "_module_views" VALUES(6,'execution','executions','
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN ''workspace'' ELSE ''private'' END AS scope, (state ->> ''$.snapshot.worker'') AS worker, (state ->> ''$.snapshot.state'') AS state, (state ->> ''$.snapshot.blocker.kind'') AS blocker, (state ->> ''$.snapshot.blocker.id'') AS blocker_id, (state ->> ''$.snapshot.blocker.text'') AS blocker_text, CAST((state ->> ''$.snapshot.revision'') AS bigint) AS revision, CAST((state ->> ''$.snapshot.attempt_count'') AS bigint) AS attempts, (state ->> ''$.snapshot.cancel_requested'') AS cancel_requested, nullif((state -> ''$.snapshot.goal''), ''null'') AS goal, nullif((state -> ''$.snapshot.result''), ''null'') AS result, (state ->> ''$.snapshot.failure.code'') AS failure, (state ->> ''$.snapshot.failure.reason'') AS reason, (state ->> ''$.snapshot.origin'') AS origin, (state ->> ''$.snapshot.retry_of'') AS retry_of, (state ->> ''$.snapshot.actor'') AS actor, (state ->> ''$.snapshot.username'') AS username, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.started_at'')) AS started_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.updated_at'')) AS updated_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.policy.deadline'')) AS deadline, (state ->> ''$.snapshot.status'') AS status
        FROM neurons WHERE type = ''db.execution'' AND (state ->> ''$.snapshot.state'') IS NOT NULL','
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN ''workspace'' ELSE ''private'' END AS scope, (state #>> ''{snapshot,worker}'') AS worker, (state #>> ''{snapshot,state}'') AS state, (state #>> ''{snapshot,blocker,kind}'') AS blocker, (state #>> ''{snapshot,blocker,id}'') AS blocker_id, (state #>> ''{snapshot,blocker,text}'') AS blocker_text, CAST((state #>> ''{snapshot,revision}'') AS bigint) AS revision, CAST((state #>> ''{snapshot,attempt_count}'') AS bigint) AS attempts, CAST((state #>> ''{snapshot,cancel_requested}'') AS boolean) AS cancel_requested, nullif((state #> ''{snapshot,goal}''), ''null'') AS goal, nullif((state #> ''{snapshot,result}''), ''null'') AS result, (state #>> ''{snapshot,failure,code}'') AS failure, (state #>> ''{snapshot,failure,reason}'') AS reason, (state #>> ''{snapshot,origin}'') AS origin, (state #>> ''{snapshot,retry_of}'') AS retry_of, (state #>> ''{snapshot,actor}'') AS actor, (state #>> ''{snapshot,username}'') AS username, CAST((state #>> ''{snapshot,started_at}'') AS timestamptz) AS started_at, CAST((state #>> ''{snapshot,updated_at}'') AS timestamptz) AS updated_at, CAST((state #>> ''{snapshot,policy,deadline}'') AS timestamptz) AS deadline, (state #>> ''{snapshot,status}'') AS status
        FROM neurons WHERE type = ''db.execution'' AND (state #>> ''{snapshot,state}'') IS NOT NULL');
INSERT INTO "_module_views" VALUES(7,'execution','operations','
        SELECT neuron AS execution, ((value ->> ''$.key'')) AS key, (value ->> ''$.target'') AS target, (value ->> ''$.phase'') AS phase, (value ->> ''$.safe_to_repeat'') AS safe_to_repeat, CAST((value ->> ''$.attempt'') AS bigint) AS attempt, CAST((value ->> ''$.dispatches'') AS bigint) AS dispatches, nullif((value -> ''$.response''), ''null'') AS response, nullif((value -> ''$.hint''), ''null'') AS hint, (value ->> ''$.failure.reason'') AS error, (value ->> ''$.resolution'') AS resolution, (value ->> ''$.resolved_by'') AS resolved_by, (value ->> ''$.summary'') AS summary, strftime(''%Y-%m-%dT%H:%M:%fZ'', (value ->> ''$.updated_at'')) AS updated_at, coalesce(CAST((value ->> ''$.round'') AS bigint), 1) AS round
        FROM items
        WHERE collection IN (''operations'', ''past'')
            AND substr(neuron, 1, 13) = ''db.execution/''','
        SELECT neuron AS execution, ((value #>> ''{key}'')) COLLATE "C" AS key, (value #>> ''{target}'') AS target, (value #>> ''{phase}'') AS phase, CAST((value #>> ''{safe_to_repeat}'') AS boolean) AS safe_to_repeat, CAST((value #>> ''{attempt}'') AS bigint) AS attempt, CAST((value #>> ''{dispatches}'') AS bigint) AS dispatches, nullif((value #> ''{response}''), ''null'') AS response, nullif((value #> ''{hint}''), ''null'') AS hint, (value #>> ''{failure,reason}'') AS error, (value #>> ''{resolution}'') AS resolution, (value #>> ''{resolved_by}'') AS resolved_by, (value #>> ''{summary}'') AS summary, CAST((value #>> ''{updated_at}'') AS timestamptz) AS updated_at, coalesce(CAST((value #>> ''{round}'') AS bigint), 1) AS round
        FROM items
        WHERE collection IN (''operations'', ''past'')
            AND substr(neuron, 1, 13) = ''db.execution/''');
INSERT INTO "_module_views" VALUES(8,'sensors','bad_frames','
        select name as device, bad.key as cause, cast(bad.value as bigint) as frames
        from neurons cross join json_each(state, ''$.bad_frames'') as bad where neurons.type = ''sensors.device''
    ','
        select name as device, bad.key as cause, cast(bad.value as bigint) as frames
        from neurons cross join jsonb_each_text(state -> ''bad_frames'') as bad where neurons.type = ''sensors.device''
    ');
INSERT INTO "_module_views" VALUES(9,'sensors','brain_device_tags','
        select name as device, tags.key as tag, json_quote(tags.value) ->> ''$'' as value
        from neurons cross join json_each(state, ''$.tags'') as tags where neurons.type = ''sensors.device''
    ','
        select name as device, tags.key as tag, tags.value as value
        from neurons cross join jsonb_each_text(state -> ''tags'') as tags where neurons.type = ''sensors.device''
    ');
INSERT INTO "_module_views" VALUES(10,'sensors','devices','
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
INSERT INTO "_neurons" VALUES('dock.tide/workspace.queue','dock.tide',1,'{"lanes":{},"cron":"0 6 * * * UTC","due_at":"2026-01-01T06:00:00Z"}',1,NULL,1,1767225600008604,1,0,136,0,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('dock.berth/east','dock.berth',2,'{"ship":"ola","since":"2026-01-01T01:00:00.009801+01:00"}',1,NULL,3,1767225600010945,3,0,242,0,NULL,NULL,'[[".since","2026-01-01T01:00:00.009801+01:00","Europe/Oslo"]]',3);
INSERT INTO "_neurons" VALUES('sensors.device/pier','sensors.device',1,'{"node":"","status":"online","is_heard":true,"good_frames":1,"bad_frames":{},"heard_ms":1767225600010,"session_ts":0,"is_masked":false,"masking_step":null,"highest_ts":-1,"recent":"","tid":0,"template":null,"own_tags":{},"tags":{},"seen":{"latest":[1767225600000000,1767225600000000,"iJinIFeHCF1U"],"blocks":0,"stored_until":null,"last":[1559266526,"iJinIFeHCF1U"]}}',1,NULL,1,1767225600013060,1,2,341,239,NULL,NULL,NULL,1);
INSERT INTO "_neurons" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.convoy','db.execution',3,'{"snapshot":{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","goal":["ida","ola"],"worker":"dock.convoy","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"waiting","revision":4,"attempt_count":1,"active_attempt":1,"blocker":{"id":"5ea882b90bf7","kind":"dependency-pending","text":"Waiting for db.execution/4c1029697ee358715d3a14a2add817c4.ida.","party":"starter","due_at":null,"expires_at":null,"dependency":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","signals":[]},"other_blockers":[{"id":"17795c7e0127","kind":"dependency-pending","text":"Waiting for db.execution/4c1029697ee358715d3a14a2add817c4.ola.","party":"starter","due_at":null,"expires_at":null,"dependency":"db.execution/4c1029697ee358715d3a14a2add817c4.ola","signals":[]}],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.012152Z","updated_at":"2026-01-01T00:00:00.019603Z"},"goal_version":1,"result_version":0,"notices":["waiting","finished"],"open":{"wait:join cb613d4c5ed705c0e048690f8560541e 1":{"kind":"join","status":"waiting","since":"2026-01-01T00:00:00.020886Z","due_at":null,"seconds":null,"blocker":{"id":"5ea882b90bf7","kind":"dependency-pending","text":"Waiting for db.execution/4c1029697ee358715d3a14a2add817c4.ida.","party":"starter","due_at":null,"expires_at":null,"dependency":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","signals":[]},"ticket":null,"is_safe":true,"tries":0,"value":null,"is_optional":false,"is_claimed":true,"returns":null},"wait:join 6d1b6cb086a2c0540bf2a03695cc17c0 1":{"kind":"join","status":"waiting","since":"2026-01-01T00:00:00.020886Z","due_at":null,"seconds":null,"blocker":{"id":"17795c7e0127","kind":"dependency-pending","text":"Waiting for db.execution/4c1029697ee358715d3a14a2add817c4.ola.","party":"starter","due_at":null,"expires_at":null,"dependency":"db.execution/4c1029697ee358715d3a14a2add817c4.ola","signals":[]},"ticket":null,"is_safe":true,"tries":0,"value":null,"is_optional":false,"is_claimed":true,"returns":null}},"began_at":null,"has_streamed":true,"ends":2,"history_bytes":98,"patches":{},"mark":"bcd7c0c901fb.12","is_elsewhere":false,"errors":0,"halt":null,"stop":null,"failed_from":null,"has_undone":false,"alarm_at":null,"queue":"none","priority":0,"signals":{},"restored_to":null,"reviewed":[],"is_enlisted":true,"watchers":[],"cancels":{},"withdrawn":{}}',1,'{"operations": [0, 2, "DurableMap[str, ...]"], "children": [0, 2, "DurableMap[str, ...]"]}',3,1767225600020886,3,6,2648,1738,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.ida','db.execution',6,'{"snapshot":{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ida","goal":"ida","worker":"dock.unload","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"waiting","revision":5,"attempt_count":1,"active_attempt":1,"blocker":{"id":"52ed9fa92751","kind":"dependency-pending","text":"Waiting for dock.cleared.","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":["dock.cleared"]},"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.013721Z","updated_at":"2026-01-01T00:05:00.023153Z"},"goal_version":1,"result_version":0,"notices":[],"open":{"wait:timer 86400 1":{"kind":"timeout","status":"waiting","since":"2026-01-01T00:00:00.021025Z","due_at":"2026-01-02T00:00:00.021025Z","seconds":86400.0,"blocker":null,"ticket":null,"is_safe":true,"tries":0,"value":null,"is_optional":true,"is_claimed":true,"returns":null},"wait:signal b40c715804643224e6b27a7f169846f1 2":{"kind":"signal","status":"waiting","since":"2026-01-01T00:05:00.025010Z","due_at":null,"seconds":null,"blocker":{"id":"52ed9fa92751","kind":"dependency-pending","text":"Waiting for dock.cleared.","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":["dock.cleared"]},"ticket":null,"is_safe":true,"tries":0,"value":null,"is_optional":false,"is_claimed":true,"returns":null}},"began_at":"2026-01-01T00:00:00.020886Z","has_streamed":true,"ends":4,"history_bytes":79,"patches":{},"mark":"bcd7c0c901fb.21","is_elsewhere":false,"errors":0,"halt":null,"stop":null,"failed_from":null,"has_undone":false,"alarm_at":"2026-01-02T00:00:00.021025Z","queue":"admitted","priority":0,"signals":{"dock.cleared":[1,1]},"restored_to":null,"reviewed":[],"is_enlisted":true,"watchers":[],"cancels":{},"withdrawn":{}}',1,'{"operations": [0, 2, "DurableMap[str, ...]"], "waits": [0, 2, "DurableMap[str, ...]"], "signals": [0, 0, "DurableMap[str, ...]"]}',6,1767225900025010,6,6,2588,1706,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.patrol','db.execution',5,'{"snapshot":{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.patrol","goal":2,"worker":"dock.patrol","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"waiting","revision":5,"attempt_count":1,"active_attempt":1,"blocker":{"id":"22e9238531e8","kind":"dependency-pending","text":"Sleeping.","party":"starter","due_at":"2026-01-01T01:04:00.021025Z","expires_at":null,"dependency":null,"signals":[]},"other_blockers":[],"decisions":0,"status":null,"round":2,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.014813Z","updated_at":"2026-01-01T00:04:00.021025Z"},"goal_version":1,"result_version":0,"notices":["waiting","finished"],"open":{"wait:sleep 4f53cda18c2baa0c0354bb5f9a3ecbe5 1":{"kind":"sleep","status":"waiting","since":"2026-01-01T00:04:00.021025Z","due_at":"2026-01-01T01:04:00.021025Z","seconds":3600.0,"blocker":{"id":"22e9238531e8","kind":"dependency-pending","text":"Sleeping.","party":"starter","due_at":"2026-01-01T01:04:00.021025Z","expires_at":null,"dependency":null,"signals":[]},"ticket":null,"is_safe":true,"tries":0,"value":null,"is_optional":false,"is_claimed":true,"returns":null}},"began_at":"2026-01-01T00:04:00.019192Z","has_streamed":true,"ends":1,"history_bytes":5,"patches":{},"mark":"bcd7c0c901fb.20","is_elsewhere":false,"errors":0,"halt":null,"stop":null,"failed_from":null,"has_undone":false,"alarm_at":"2026-01-01T01:04:00.021025Z","queue":"none","priority":0,"signals":{},"restored_to":null,"reviewed":[],"is_enlisted":true,"watchers":[],"cancels":{},"withdrawn":{}}',1,'{"operations": [0, 1, "DurableMap[str, ...]"], "waits": [0, 0, "DurableMap[str, ...]"], "past": [0, 1, "DurableList[...]"]}',5,1767225840021025,5,4,2595,1228,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.doubt','db.execution',2,'{"snapshot":{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.doubt","goal":3,"worker":"dock.patrol","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"waiting","revision":2,"attempt_count":1,"active_attempt":null,"blocker":{"id":"bdf7bf6af205","kind":"outcome-uncertain","text":"It is not known whether the Operation ''look'' took effect. ConnectionResetError","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":[]},"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":["look"],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.018539Z","updated_at":"2026-01-01T00:00:00.020886Z"},"goal_version":1,"result_version":0,"notices":["waiting","finished"],"open":{"operation:look":{"kind":"call","status":"uncertain","since":"2026-01-01T00:00:00.020886Z","due_at":null,"seconds":0.0,"blocker":null,"ticket":null,"is_safe":false,"tries":0,"value":null,"is_optional":false,"is_claimed":true,"returns":"str"}},"began_at":null,"has_streamed":true,"ends":0,"history_bytes":0,"patches":{},"mark":"bcd7c0c901fb.9","is_elsewhere":false,"errors":0,"halt":{"reason":"doubt","blocker":{"id":"bdf7bf6af205","kind":"outcome-uncertain","text":"It is not known whether the Operation ''look'' took effect. ConnectionResetError","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":[]}},"stop":null,"failed_from":null,"has_undone":false,"alarm_at":null,"queue":"none","priority":0,"signals":{},"restored_to":null,"reviewed":[],"is_enlisted":true,"watchers":[],"cancels":{},"withdrawn":{}}',1,'{"operations": [0, 1, "DurableMap[str, ...]"]}',2,1767225600020886,2,3,718,965,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('db.execution/4c1029697ee358715d3a14a2add817c4.ola','db.execution',2,'{"snapshot":{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.ola","goal":"ola","worker":"dock.unload","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"pending","revision":0,"attempt_count":0,"active_attempt":null,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"db.execution/4c1029697ee358715d3a14a2add817c4.convoy","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:00.016287Z","updated_at":"2026-01-01T00:00:00.016287Z"},"goal_version":1,"result_version":0,"notices":[],"open":{},"began_at":null,"has_streamed":false,"ends":0,"history_bytes":0,"patches":{},"mark":"bcd7c0c901fb.8","is_elsewhere":false,"errors":0,"halt":null,"stop":null,"failed_from":null,"has_undone":false,"alarm_at":null,"queue":"waiting","priority":0,"signals":{"dock.cleared":[0,1]},"restored_to":null,"reviewed":[],"is_enlisted":false,"watchers":[],"cancels":{},"withdrawn":{}}',1,'{"signals": [0, 1, "DurableMap[str, ...]"]}',2,1767225900026864,2,2,337,749,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('dock.unload/workspace.queue','dock.unload',2,'{"lanes":{"0":[0,1]},"cron":null,"due_at":null}',1,'{"waiting": [0, 1, "DurableMap[str, ...]"], "places": [0, 1, "DurableMap[str, ...]"], "running": [0, 1, "DurableMap[str, ...]"]}',2,1767225600020886,2,1,770,44,NULL,NULL,NULL,0);
INSERT INTO "_neurons" VALUES('db.execution.roster/main','db.execution.roster',1,NULL,1,'{"starters": [0, 4, "DurableMap[str, ...]"]}',4,1767225600021786,4,0,641,0,NULL,NULL,NULL,0);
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
INSERT INTO "_privacy" VALUES('dock.berth',0);
INSERT INTO "_privacy" VALUES('dock.unload',1);
INSERT INTO "_privacy" VALUES('dock.convoy',1);
INSERT INTO "_privacy" VALUES('dock.patrol',1);
INSERT INTO "_privacy" VALUES('dock.tide',1);
CREATE TABLE _protected (
	id TEXT NOT NULL, 
	principal TEXT, 
	text TEXT NOT NULL, 
	expires_at BIGINT, 
	size BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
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
CREATE TABLE _restores (
	at BIGINT NOT NULL, 
	backup_at BIGINT NOT NULL, 
	position BIGINT NOT NULL, 
	is_announced SMALLINT NOT NULL, 
	PRIMARY KEY (at)
);
CREATE TABLE _rows_cargo (
	_source BIGINT NOT NULL, 
	_number BIGINT NOT NULL, 
	_label BIGINT NOT NULL, 
	_sequence BIGINT NOT NULL, 
	_time TEXT NOT NULL, 
	tons DOUBLE, 
	PRIMARY KEY (_source, _time, _number)
)
 WITHOUT ROWID

;
INSERT INTO "_rows_cargo" VALUES(1,1,1,0,'2026-01-01T00:00:00.007Z',5.0);
INSERT INTO "_rows_cargo" VALUES(1,2,1,0,'2026-01-01T00:00:00.008Z',7.0);
INSERT INTO "_rows_cargo" VALUES(1,3,2,0,'2026-01-01T00:00:00.009Z',1.0);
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
INSERT INTO "_rows_readings" VALUES(2,1,1,2,'2026-01-01T00:00:00.000Z',277.15,4.0);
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
INSERT INTO "_segments" VALUES('cargo',1767225600000000,1,3,198,1,0,3,1767225600010945,'2026-01-01T00:00:00.007Z','2026-01-01T00:00:00.009Z');
INSERT INTO "_segments" VALUES('readings',1767225600000000,2,1,76,1,2,1,1767225600013060,'2026-01-01T00:00:00.000Z','2026-01-01T00:00:00.000Z');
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
INSERT INTO "_sources" VALUES(1,'cargo','dock.berth/east','east');
INSERT INTO "_sources" VALUES(2,'readings','sensors.device/pier','pier');
CREATE TABLE _tables (
	name TEXT NOT NULL, 
	type TEXT NOT NULL, 
	definition TEXT NOT NULL, 
	backfilled BIGINT, 
	PRIMARY KEY (name)
);
INSERT INTO "_tables" VALUES('readings','sensors.device','{"name": "readings", "columns": [["sensor", "text", true, false, false], ["value", "real", false, true, false], ["unit", "text", true, true, false], ["carried", "boolean", true, false, false], ["node", "text", true, false, false], ["state", "text", true, false, false], ["token", "text", true, false, false], ["sent_value", "real", false, true, true]], "time": "sensed_at", "order": ["device", "sensor", "sensed_at", "value", "unit", "carried", "node", "state", "token", "neuron", "sequence", "sent_value"], "name_column": "device", "indexes": [], "latest": ["sensor"], "hourly": ["sensor", "unit", "token"], "inherits_retention": true}',NULL);
INSERT INTO "_tables" VALUES('cargo','dock.berth','{"name": "cargo", "columns": [["ship", "text", true, false, false], ["tons", "real", false, false, false]], "time": "at", "order": ["name", "at", "ship", "tons", "neuron", "sequence"], "name_column": "name", "indexes": [], "latest": ["ship"], "hourly": ["ship"], "inherits_retention": false}',NULL);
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
INSERT INTO "_views" VALUES('cargo',19,'
        SELECT s.name AS "name", r._time AS "at", l."ship" AS "ship", r."tons" AS "tons", s.neuron AS "neuron", r._sequence AS "sequence"
        FROM _sources AS s CROSS JOIN _rows_cargo AS r CROSS JOIN _labels_cargo AS l
        WHERE s.table_name = ''cargo'' AND s.neuron IS NOT NULL AND r._source = s.id AND l._id = r._label');
INSERT INTO "_views" VALUES('latest_cargo',20,'
        SELECT "name", "at", "ship", "tons", "neuron", "sequence" FROM (
            SELECT s.name AS "name", r._time AS "at", l."ship" AS "ship", r."tons" AS "tons", s.neuron AS "neuron", r._sequence AS "sequence",
                row_number() OVER (PARTITION BY s.name, s.neuron, l."ship" ORDER BY r._time DESC, r._number DESC) AS _place
            FROM _sources AS s CROSS JOIN _labels_cargo AS l CROSS JOIN _rows_cargo AS r
            WHERE s.table_name = ''cargo'' AND s.neuron IS NOT NULL AND l._source = s.id
                AND r._source = l._source AND r._time = (SELECT _time FROM _rows_cargo WHERE _source = l._source AND _label + 0 = l._id
        AND _time <= (
            SELECT _last_time FROM _hours_cargo WHERE _label = l._id ORDER BY _hour DESC LIMIT 1)
        ORDER BY _time DESC LIMIT 1) AND r._label + 0 = l._id
        ) AS candidates WHERE _place = 1');
INSERT INTO "_views" VALUES('hourly_cargo',21,'
        SELECT s.name AS "name", l."ship", h._hour AS "hour", s.neuron,
            CAST(min(h."tons_min") AS double precision) AS "tons_min", CAST(max(h."tons_max") AS double precision) AS "tons_max", CAST(sum(h."tons_sum") / nullif(CAST(sum(h."tons_count") AS double precision), 0) AS double precision) AS "tons_mean", CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_cargo AS l CROSS JOIN _hours_cargo AS h
        WHERE s.table_name = ''cargo'' AND s.neuron IS NOT NULL AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, l."ship", h._hour');
INSERT INTO "_views" VALUES('executions',22,'SELECT * FROM (
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN ''workspace'' ELSE ''private'' END AS scope, ( json_extract(state, ''$.snapshot.worker'') ) AS worker, ( json_extract(state, ''$.snapshot.state'') ) AS state, ( json_extract(state, ''$.snapshot.blocker.kind'') ) AS blocker, ( json_extract(state, ''$.snapshot.blocker.id'') ) AS blocker_id, ( json_extract(state, ''$.snapshot.blocker.text'') ) AS blocker_text, CAST(( json_extract(state, ''$.snapshot.revision'') ) AS bigint) AS revision, CAST(( json_extract(state, ''$.snapshot.attempt_count'') ) AS bigint) AS attempts, ( json_extract(state, ''$.snapshot.cancel_requested'') ) AS cancel_requested, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT state AS _j, ''$.snapshot.goal'' AS _p)) ), ''null'') AS goal, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT state AS _j, ''$.snapshot.result'' AS _p)) ), ''null'') AS result, ( json_extract(state, ''$.snapshot.failure.code'') ) AS failure, ( json_extract(state, ''$.snapshot.failure.reason'') ) AS reason, ( json_extract(state, ''$.snapshot.origin'') ) AS origin, ( json_extract(state, ''$.snapshot.retry_of'') ) AS retry_of, ( json_extract(state, ''$.snapshot.actor'') ) AS actor, ( json_extract(state, ''$.snapshot.username'') ) AS username, strftime(''%Y-%m-%dT%H:%M:%fZ'', ( json_extract(state, ''$.snapshot.started_at'') )) AS started_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', ( json_extract(state, ''$.snapshot.updated_at'') )) AS updated_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', ( json_extract(state, ''$.snapshot.policy.deadline'') )) AS deadline, ( json_extract(state, ''$.snapshot.status'') ) AS status
        FROM neurons WHERE type = ''db.execution'' AND ( json_extract(state, ''$.snapshot.state'') ) IS NOT NULL) WHERE likely(1)');
INSERT INTO "_views" VALUES('operations',23,'SELECT * FROM (
        SELECT neuron AS execution, (( json_extract(value, ''$.key'') )) AS key, ( json_extract(value, ''$.target'') ) AS target, ( json_extract(value, ''$.phase'') ) AS phase, ( json_extract(value, ''$.safe_to_repeat'') ) AS safe_to_repeat, CAST(( json_extract(value, ''$.attempt'') ) AS bigint) AS attempt, CAST(( json_extract(value, ''$.dispatches'') ) AS bigint) AS dispatches, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT value AS _j, ''$.response'' AS _p)) ), ''null'') AS response, nullif(( (SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, (length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT value AS _j, ''$.hint'' AS _p)) ), ''null'') AS hint, ( json_extract(value, ''$.failure.reason'') ) AS error, ( json_extract(value, ''$.resolution'') ) AS resolution, ( json_extract(value, ''$.resolved_by'') ) AS resolved_by, ( json_extract(value, ''$.summary'') ) AS summary, strftime(''%Y-%m-%dT%H:%M:%fZ'', ( json_extract(value, ''$.updated_at'') )) AS updated_at, coalesce(CAST(( json_extract(value, ''$.round'') ) AS bigint), 1) AS round
        FROM items
        WHERE collection IN (''operations'', ''past'')
            AND substr(neuron, 1, 13) = ''db.execution/'') WHERE likely(1)');
INSERT INTO "_views" VALUES('bad_frames',24,'
        select name as device, bad.key as cause, cast(bad.value as bigint) as frames
        from neurons cross join json_each(state, ''$.bad_frames'') as bad where neurons.type = ''sensors.device''
    ');
INSERT INTO "_views" VALUES('brain_device_tags',25,'SELECT * FROM (
        select name as device, tags.key as tag,  json_extract(json_quote(tags.value), ''$'')  as value
        from neurons cross join json_each(state, ''$.tags'') as tags where neurons.type = ''sensors.device'') WHERE likely(1)');
INSERT INTO "_views" VALUES('devices',26,'SELECT * FROM (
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
CREATE UNIQUE INDEX _by_digest_cargo ON _labels_cargo (_digest);
CREATE INDEX _by_source_cargo ON _labels_cargo (_source);
CREATE INDEX _by_label_cargo ON _hours_cargo (_label, _hour);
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
CREATE VIEW "cargo" AS 
        SELECT s.name AS "name", r._time AS "at", l."ship" AS "ship", r."tons" AS "tons", s.neuron AS "neuron", r._sequence AS "sequence"
        FROM _sources AS s CROSS JOIN _rows_cargo AS r CROSS JOIN _labels_cargo AS l
        WHERE s.table_name = 'cargo' AND s.neuron IS NOT NULL AND r._source = s.id AND l._id = r._label;
CREATE VIEW "latest_cargo" AS 
        SELECT "name", "at", "ship", "tons", "neuron", "sequence" FROM (
            SELECT s.name AS "name", r._time AS "at", l."ship" AS "ship", r."tons" AS "tons", s.neuron AS "neuron", r._sequence AS "sequence",
                row_number() OVER (PARTITION BY s.name, s.neuron, l."ship" ORDER BY r._time DESC, r._number DESC) AS _place
            FROM _sources AS s CROSS JOIN _labels_cargo AS l CROSS JOIN _rows_cargo AS r
            WHERE s.table_name = 'cargo' AND s.neuron IS NOT NULL AND l._source = s.id
                AND r._source = l._source AND r._time = (SELECT _time FROM _rows_cargo WHERE _source = l._source AND _label + 0 = l._id
        AND _time <= (
            SELECT _last_time FROM _hours_cargo WHERE _label = l._id ORDER BY _hour DESC LIMIT 1)
        ORDER BY _time DESC LIMIT 1) AND r._label + 0 = l._id
        ) AS candidates WHERE _place = 1;
CREATE VIEW "hourly_cargo" AS 
        SELECT s.name AS "name", l."ship", h._hour AS "hour", s.neuron,
            CAST(min(h."tons_min") AS double precision) AS "tons_min", CAST(max(h."tons_max") AS double precision) AS "tons_max", CAST(sum(h."tons_sum") / nullif(CAST(sum(h."tons_count") AS double precision), 0) AS double precision) AS "tons_mean", CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_cargo AS l CROSS JOIN _hours_cargo AS h
        WHERE s.table_name = 'cargo' AND s.neuron IS NOT NULL AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, l."ship", h._hour;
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('_deliveries',20);
INSERT INTO "sqlite_sequence" VALUES('_delayed',12);
INSERT INTO "sqlite_sequence" VALUES('_entries',53);
INSERT INTO "sqlite_sequence" VALUES('_sources',2);
INSERT INTO "sqlite_sequence" VALUES('_labels_cargo',2);
INSERT INTO "sqlite_sequence" VALUES('_labels_readings',1);
COMMIT;
