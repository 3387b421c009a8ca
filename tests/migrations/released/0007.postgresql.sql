SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public._declared_connections (
    connection_id text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL COLLATE pg_catalog."C",
    alias text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    transform text,
    module text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public._items (
    neuron text NOT NULL COLLATE pg_catalog."C",
    collection text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL,
    version integer NOT NULL,
    zones text
);
CREATE VIEW public._all_connections AS
 SELECT ((_items.value)::jsonb ->> 'connection_id'::text) AS connection_id,
    ((_items.value)::jsonb ->> 'source'::text) AS source,
    ((_items.value)::jsonb ->> 'alias'::text) AS alias,
    ((_items.value)::jsonb ->> 'target'::text) AS target,
    ((_items.value)::jsonb ->> 'transform'::text) AS transform,
    (((_items.value)::jsonb ->> 'expires_at'::text))::bigint AS expires_at,
    ((_items.value)::jsonb ->> 'author'::text) AS author,
    ((_items.value)::jsonb ->> 'intent'::text) AS intent,
    NULL::text AS module
   FROM public._items
  WHERE (_items.neuron = 'db.synapse-graph/main'::text)
UNION ALL
 SELECT _declared_connections.connection_id,
    _declared_connections.source,
    _declared_connections.alias,
    _declared_connections.target,
    _declared_connections.transform,
    NULL::bigint AS expires_at,
    NULL::text AS author,
    NULL::text AS intent,
    _declared_connections.module
   FROM public._declared_connections;
CREATE TABLE public._calls (
    neuron text NOT NULL COLLATE pg_catalog."C",
    turn text NOT NULL COLLATE pg_catalog."C",
    place integer NOT NULL,
    request text NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    outcome text,
    at bigint NOT NULL,
    follows_failure smallint
);
CREATE TABLE public._dead (
    serial bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    sender text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    alias text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    body text NOT NULL,
    synapse_id text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    at bigint NOT NULL,
    ready_at bigint NOT NULL,
    correlation_id text NOT NULL COLLATE pg_catalog."C",
    causation_id text COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    depth integer NOT NULL,
    key text COLLATE pg_catalog."C",
    original text,
    tries integer NOT NULL,
    crashes integer NOT NULL,
    last_error text,
    retry_at bigint,
    told_neuron text COLLATE pg_catalog."C",
    replay_us bigint,
    is_monotonic smallint,
    traceback text
);
CREATE VIEW public._all_dead AS
 SELECT _dead.id,
    _dead.source,
    _dead.target,
    _dead.alias,
    _dead.synapse_id,
    _dead.correlation_id,
    _dead.tries,
    _dead.crashes,
    _dead.last_error,
    _dead.body,
    _dead.retry_at,
    ( WITH RECURSIVE chain(id, source, kind, told_neuron) AS (
                 SELECT _dead.id,
                    _dead.source,
                    _dead.kind,
                    _dead.told_neuron
                UNION ALL
                 SELECT cause.id,
                    cause.source,
                    cause.kind,
                    cause.told_neuron
                   FROM ((chain chain_1
                     JOIN public._calls ON ((_calls.request_id = chain_1.id)))
                     JOIN public._dead cause ON (((cause.id = _calls.turn) AND (cause.target = _calls.neuron))))
                )
         SELECT max(
                CASE
                    WHEN ((chain.kind = 'call'::text) AND (NOT (EXISTS ( SELECT 1
                       FROM public._calls made
                      WHERE ((made.request_id = chain.id) AND (NOT (EXISTS ( SELECT 1
                               FROM public._calls later
                              WHERE ((later.neuron = made.neuron) AND (later.turn = made.turn) AND (later.place > made.place) AND (later.follows_failure = 1)))))))))) THEN chain.source
                    ELSE chain.told_neuron
                END) AS max
           FROM chain) AS told,
    _dead.traceback
   FROM public._dead;
CREATE TABLE public._entries (
    "position" bigint NOT NULL,
    neuron text NOT NULL COLLATE pg_catalog."C",
    direction smallint NOT NULL,
    sequence bigint NOT NULL,
    at bigint NOT NULL,
    alias text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    peer text COLLATE pg_catalog."C",
    synapse_id text NOT NULL COLLATE pg_catalog."C",
    correlation_id text NOT NULL COLLATE pg_catalog."C",
    causation_id text COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    outcome text COLLATE pg_catalog."C",
    error text,
    body text NOT NULL,
    duration bigint,
    context text,
    undo text
);
CREATE TABLE public._traffic (
    neuron text NOT NULL COLLATE pg_catalog."C",
    peer text NOT NULL COLLATE pg_catalog."C",
    alias text NOT NULL COLLATE pg_catalog."C",
    method text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL COLLATE pg_catalog."C",
    hour bigint NOT NULL,
    entries bigint NOT NULL,
    first_at bigint NOT NULL,
    last_at bigint NOT NULL
);
CREATE VIEW public._all_traffic AS
 SELECT _entries.peer,
    _entries.neuron,
    _entries.alias,
        CASE
            WHEN (_entries.alias = 'db.capability-requested'::text) THEN ((_entries.body)::jsonb ->> 'method'::text)
            ELSE ''::text
        END AS method,
    _entries.outcome,
    1 AS entries,
    _entries.at AS first_at,
    _entries.at AS last_at,
    _entries."position"
   FROM public._entries
  WHERE (_entries.direction = 0)
UNION ALL
 SELECT _traffic.peer,
    _traffic.neuron,
    _traffic.alias,
    _traffic.method,
    _traffic.outcome,
    _traffic.entries,
    _traffic.first_at,
    _traffic.last_at,
    0 AS "position"
   FROM public._traffic;
CREATE TABLE public._delayed (
    serial bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    sender text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    alias text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    body text NOT NULL,
    synapse_id text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    at bigint NOT NULL,
    ready_at bigint NOT NULL,
    correlation_id text NOT NULL COLLATE pg_catalog."C",
    causation_id text COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    depth integer NOT NULL,
    key text COLLATE pg_catalog."C",
    original text,
    tries integer NOT NULL,
    crashes integer NOT NULL,
    last_error text,
    retry_at bigint,
    told_neuron text COLLATE pg_catalog."C",
    replay_us bigint,
    is_monotonic smallint
);
CREATE TABLE public._deliveries (
    serial bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    sender text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    alias text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    body text NOT NULL,
    synapse_id text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    at bigint NOT NULL,
    ready_at bigint NOT NULL,
    correlation_id text NOT NULL COLLATE pg_catalog."C",
    causation_id text COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    depth integer NOT NULL,
    key text COLLATE pg_catalog."C",
    original text,
    tries integer NOT NULL,
    crashes integer NOT NULL,
    last_error text,
    retry_at bigint,
    told_neuron text COLLATE pg_catalog."C",
    replay_us bigint,
    is_monotonic smallint
);
CREATE VIEW public._all_waiting AS
 SELECT _deliveries.id,
    _deliveries.source,
    _deliveries.target,
    _deliveries.alias,
    _deliveries.synapse_id,
    _deliveries.correlation_id,
    _deliveries.tries,
    _deliveries.crashes,
    _deliveries.last_error,
    _deliveries.body,
    COALESCE(_deliveries.retry_at, _deliveries.ready_at) AS due_at
   FROM public._deliveries
UNION ALL
 SELECT _delayed.id,
    _delayed.source,
    _delayed.target,
    _delayed.alias,
    _delayed.synapse_id,
    _delayed.correlation_id,
    _delayed.tries,
    _delayed.crashes,
    _delayed.last_error,
    _delayed.body,
    _delayed.ready_at AS due_at
   FROM public._delayed
  WHERE (_delayed.kind <> 'alarm'::text);
CREATE TABLE public._catch_ups (
    key text NOT NULL COLLATE pg_catalog."C",
    "position" bigint
);
CREATE TABLE public._counters (
    name text NOT NULL COLLATE pg_catalog."C",
    value bigint NOT NULL
);
CREATE SEQUENCE public._dead_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public._dead_serial_seq OWNED BY public._dead.serial;
CREATE TABLE public._declared_types (
    type text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    contract text NOT NULL
);
CREATE SEQUENCE public._delayed_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public._delayed_serial_seq OWNED BY public._delayed.serial;
CREATE SEQUENCE public._deliveries_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public._deliveries_serial_seq OWNED BY public._deliveries.serial;
CREATE SEQUENCE public._entries_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public._entries_position_seq OWNED BY public._entries."position";
CREATE TABLE public._erasures (
    neuron text NOT NULL COLLATE pg_catalog."C",
    incoming bigint NOT NULL,
    outgoing bigint NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public._format (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public._gateways (
    id text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL COLLATE pg_catalog."C",
    release text NOT NULL COLLATE pg_catalog."C",
    understood text NOT NULL,
    kept text NOT NULL,
    hosts text NOT NULL,
    beat bigint NOT NULL
);
CREATE TABLE public._held (
    neuron text NOT NULL COLLATE pg_catalog."C",
    sender text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public._hours_readings (
    _hour timestamp with time zone NOT NULL,
    _label bigint NOT NULL,
    _count bigint NOT NULL,
    _last_time timestamp with time zone NOT NULL,
    value_count bigint,
    value_min double precision,
    value_max double precision,
    value_sum double precision,
    sent_value_count bigint,
    sent_value_min double precision,
    sent_value_max double precision,
    sent_value_sum double precision
);
CREATE TABLE public._indexed (
    neuron text NOT NULL COLLATE pg_catalog."C",
    field text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public._indexes (
    type text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public._labels_readings (
    _id bigint NOT NULL,
    _source bigint NOT NULL,
    _digest text NOT NULL COLLATE pg_catalog."C",
    sensor text,
    unit text,
    carried boolean,
    node text,
    state text,
    token text
);
CREATE SEQUENCE public._labels_readings__id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public._labels_readings__id_seq OWNED BY public._labels_readings._id;
CREATE TABLE public._lead (
    id integer NOT NULL,
    holder text NOT NULL COLLATE pg_catalog."C",
    until bigint NOT NULL,
    rival_until bigint NOT NULL
);
CREATE TABLE public._marks (
    sender text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    previous bigint NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public._module_views (
    place integer NOT NULL,
    module text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    sqlite text,
    postgresql text
);
CREATE TABLE public._neurons (
    id text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    state text,
    version integer NOT NULL,
    extents text,
    turns bigint NOT NULL,
    updated_at bigint NOT NULL,
    incoming bigint NOT NULL,
    outgoing bigint NOT NULL,
    incoming_bytes bigint NOT NULL,
    outgoing_bytes bigint NOT NULL,
    halted text COLLATE pg_catalog."C",
    reason text,
    zones text,
    appended bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public._passwords (
    principal text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL
);
CREATE TABLE public._paths (
    name text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL
);
CREATE TABLE public._principals (
    id text NOT NULL COLLATE pg_catalog."C",
    username text NOT NULL,
    folded_username text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT known_role CHECK ((role = ANY (ARRAY['viewer'::text, 'builder'::text, 'admin'::text, 'owner'::text])))
);
CREATE TABLE public._privacy (
    type text NOT NULL COLLATE pg_catalog."C",
    is_private smallint NOT NULL
);
CREATE TABLE public._protected (
    id text NOT NULL COLLATE pg_catalog."C",
    principal text COLLATE pg_catalog."C",
    text text NOT NULL,
    expires_at bigint,
    size bigint NOT NULL
);
CREATE TABLE public._receipts (
    target text NOT NULL COLLATE pg_catalog."C",
    actor text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    outcome text,
    at bigint NOT NULL
);
CREATE TABLE public._restores (
    at bigint NOT NULL,
    backup_at bigint NOT NULL,
    "position" bigint NOT NULL,
    is_announced smallint NOT NULL
);
CREATE TABLE public._rows_readings (
    _source bigint NOT NULL,
    _number bigint NOT NULL,
    _label bigint NOT NULL,
    _sequence bigint NOT NULL,
    _time timestamp with time zone NOT NULL,
    value double precision,
    sent_value double precision
);
CREATE TABLE public._segments (
    table_name text NOT NULL COLLATE pg_catalog."C",
    period bigint NOT NULL,
    source bigint NOT NULL,
    rows bigint NOT NULL,
    bytes bigint NOT NULL,
    first_number bigint NOT NULL,
    first_sequence bigint NOT NULL,
    last_number bigint NOT NULL,
    last_at bigint NOT NULL,
    min_time timestamp with time zone NOT NULL,
    max_time timestamp with time zone NOT NULL
);
CREATE TABLE public._sign_ins (
    name text NOT NULL COLLATE pg_catalog."C",
    tries integer NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public._sources (
    id bigint NOT NULL,
    table_name text NOT NULL COLLATE pg_catalog."C",
    neuron text COLLATE pg_catalog."C",
    name text
);
CREATE SEQUENCE public._sources_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public._sources_id_seq OWNED BY public._sources.id;
CREATE TABLE public._tables (
    name text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    definition text NOT NULL,
    backfilled bigint
);
CREATE TABLE public._tokens (
    digest text NOT NULL COLLATE pg_catalog."C",
    principal text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    may_decide smallint NOT NULL,
    expires_at bigint
);
CREATE TABLE public._trimmed (
    neuron text NOT NULL COLLATE pg_catalog."C",
    direction smallint NOT NULL,
    alias text NOT NULL COLLATE pg_catalog."C",
    entries bigint NOT NULL,
    bytes bigint NOT NULL
);
CREATE TABLE public._views (
    name text NOT NULL COLLATE pg_catalog."C",
    place integer NOT NULL,
    query text NOT NULL
);
CREATE VIEW public.alarms AS
 SELECT _delayed.target AS neuron,
    substr(_delayed.sender, 7) AS name,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_delayed.ready_at)::double precision * '00:00:00.000001'::interval)) AS due_at,
    _delayed.alias,
    (_delayed.body)::jsonb AS body
   FROM public._delayed
  WHERE (_delayed.kind = 'alarm'::text);
CREATE VIEW public.neurons AS
 SELECT _neurons.id AS neuron,
    _neurons.type,
    substr(_neurons.id, (length(_neurons.type) + 2)) AS name,
    (_neurons.state)::jsonb AS state,
    _neurons.turns,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_neurons.updated_at)::double precision * '00:00:00.000001'::interval)) AS updated_at,
    _neurons.version,
    _neurons.halted,
    _neurons.reason
   FROM public._neurons
  WHERE ((_neurons.turns > 0) OR (_neurons.halted IS NOT NULL));
CREATE VIEW public.bad_frames AS
 SELECT neurons.name AS device,
    bad.key AS cause,
    (bad.value)::bigint AS frames
   FROM (public.neurons
     CROSS JOIN LATERAL jsonb_each_text((neurons.state -> 'bad_frames'::text)) bad(key, value))
  WHERE (neurons.type = 'sensors.device'::text);
CREATE VIEW public.brain_device_tags AS
 SELECT neurons.name AS device,
    tags.key AS tag,
    tags.value
   FROM (public.neurons
     CROSS JOIN LATERAL jsonb_each_text((neurons.state -> 'tags'::text)) tags(key, value))
  WHERE (neurons.type = 'sensors.device'::text);
CREATE VIEW public.brain_identity AS
 SELECT (_counters.value)::text AS id,
    ( SELECT ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_counters_1.value)::double precision * '00:00:00.000001'::interval))
           FROM public._counters _counters_1
          WHERE (_counters_1.name = 'created_at'::text)) AS created_at
   FROM public._counters
  WHERE (_counters.name = 'identity'::text);
CREATE VIEW public.connections AS
 SELECT _all_connections.connection_id,
    _all_connections.source,
    _all_connections.alias,
    _all_connections.target,
    _all_connections.transform,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_all_connections.expires_at)::double precision * '00:00:00.000001'::interval)) AS expires_at,
    _all_connections.author,
    _all_connections.intent,
    _all_connections.module
   FROM public._all_connections
  WHERE COALESCE((('1970-01-01 00:00:00+00'::timestamp with time zone + ((_all_connections.expires_at)::double precision * '00:00:00.000001'::interval)) > now()), (1 = 1));
CREATE VIEW public.dead_letters AS
 SELECT _all_dead.id AS delivery,
    _all_dead.source,
    _all_dead.target,
    _all_dead.alias,
    _all_dead.synapse_id,
    _all_dead.correlation_id,
    (_all_dead.tries + _all_dead.crashes) AS tries,
    _all_dead.last_error,
    (_all_dead.body)::jsonb AS body,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_all_dead.retry_at)::double precision * '00:00:00.000001'::interval)) AS at,
    _all_dead.told,
    _all_dead.traceback
   FROM public._all_dead;
CREATE VIEW public.items AS
 SELECT _items.neuron,
    _items.collection,
    _items.key,
    (_items.value)::jsonb AS value
   FROM public._items;
CREATE VIEW public.devices AS
 SELECT devices.device,
    NULLIF((devices.state ->> 'node'::text), ''::text) AS node,
    COALESCE((devices.state ->> 'status'::text), 'unheard'::text) AS status,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((NULLIF(((devices.state ->> 'heard_ms'::text))::bigint, 0))::double precision * '00:00:00.001'::interval)) AS last_heard_at,
    COALESCE(((devices.state ->> 'good_frames'::text))::bigint, (0)::bigint) AS good_frames,
    (COALESCE(( SELECT sum((jsonb_each_text.value)::bigint) AS sum
           FROM jsonb_each_text((devices.state -> 'bad_frames'::text)) jsonb_each_text(key, value)), (0)::numeric))::bigint AS bad_frames,
    COALESCE(((devices.state ->> 'is_masked'::text))::boolean, false) AS masked,
    (devices.lease ->> 'identity'::text) AS identity,
    ((devices.lease ->> 'expires_at'::text))::timestamp with time zone AS lease_expires_at,
    COALESCE((devices.state -> 'tags'::text), '{}'::jsonb) AS tags
   FROM ( SELECT COALESCE(neurons.name, unheard.key) AS device,
            neurons.state,
            COALESCE(own.value, unheard.value) AS lease
           FROM (((( VALUES (0), (1)) side(value)
             LEFT JOIN public.neurons ON (((side.value = 0) AND (neurons.type = 'sensors.device'::text))))
             LEFT JOIN public.items own ON (((own.neuron = 'sensors.registry/ids'::text) AND (own.collection = 'leases'::text) AND (own.key = neurons.name))))
             LEFT JOIN public.items unheard ON (((side.value = 1) AND (unheard.neuron = 'sensors.registry/ids'::text) AND (unheard.collection = 'leases'::text) AND (NOT (EXISTS ( SELECT 1
                   FROM public.neurons neurons_1
                  WHERE (neurons_1.neuron = ('sensors.device/'::text || unheard.key))))))))) devices
  WHERE (devices.device IS NOT NULL);
CREATE VIEW public.executions AS
 SELECT neurons.neuron AS execution,
    substr(neurons.name,
        CASE
            WHEN (substr(neurons.name, 1, 10) = 'workspace.'::text) THEN 11
            ELSE 34
        END) AS name,
        CASE
            WHEN (substr(neurons.name, 1, 10) = 'workspace.'::text) THEN 'workspace'::text
            ELSE 'private'::text
        END AS scope,
    (neurons.state #>> '{snapshot,worker}'::text[]) AS worker,
    (neurons.state #>> '{snapshot,state}'::text[]) AS state,
    (neurons.state #>> '{snapshot,blocker,kind}'::text[]) AS blocker,
    (neurons.state #>> '{snapshot,blocker,id}'::text[]) AS blocker_id,
    (neurons.state #>> '{snapshot,blocker,text}'::text[]) AS blocker_text,
    ((neurons.state #>> '{snapshot,revision}'::text[]))::bigint AS revision,
    ((neurons.state #>> '{snapshot,attempt_count}'::text[]))::bigint AS attempts,
    ((neurons.state #>> '{snapshot,cancel_requested}'::text[]))::boolean AS cancel_requested,
    NULLIF((neurons.state #> '{snapshot,goal}'::text[]), 'null'::jsonb) AS goal,
    NULLIF((neurons.state #> '{snapshot,result}'::text[]), 'null'::jsonb) AS result,
    (neurons.state #>> '{snapshot,failure,code}'::text[]) AS failure,
    (neurons.state #>> '{snapshot,failure,reason}'::text[]) AS reason,
    (neurons.state #>> '{snapshot,origin}'::text[]) AS origin,
    (neurons.state #>> '{snapshot,retry_of}'::text[]) AS retry_of,
    (neurons.state #>> '{snapshot,actor}'::text[]) AS actor,
    (neurons.state #>> '{snapshot,username}'::text[]) AS username,
    ((neurons.state #>> '{snapshot,started_at}'::text[]))::timestamp with time zone AS started_at,
    ((neurons.state #>> '{snapshot,updated_at}'::text[]))::timestamp with time zone AS updated_at,
    ((neurons.state #>> '{snapshot,policy,deadline}'::text[]))::timestamp with time zone AS deadline,
    (neurons.state #>> '{snapshot,status}'::text[]) AS status
   FROM public.neurons
  WHERE ((neurons.type = 'db.execution'::text) AND ((neurons.state #>> '{snapshot,state}'::text[]) IS NOT NULL));
CREATE VIEW public.hourly_readings AS
 SELECT s.name AS device,
    l.sensor,
    l.unit,
    l.token,
    h._hour AS hour,
    s.neuron,
    min(h.value_min) AS value_min,
    max(h.value_max) AS value_max,
    (sum(h.value_sum) / NULLIF((sum(h.value_count))::double precision, (0)::double precision)) AS value_mean,
    min(h.sent_value_min) AS sent_value_min,
    max(h.sent_value_max) AS sent_value_max,
    (sum(h.sent_value_sum) / NULLIF((sum(h.sent_value_count))::double precision, (0)::double precision)) AS sent_value_mean,
    (sum(h._count))::bigint AS count
   FROM ((public._sources s
     CROSS JOIN public._labels_readings l)
     CROSS JOIN public._hours_readings h)
  WHERE ((s.table_name = 'readings'::text) AND (s.neuron IS NOT NULL) AND (l._source = s.id) AND (h._label = l._id))
  GROUP BY s.name, s.neuron, l.sensor, l.unit, l.token, h._hour;
CREATE VIEW public.incoming AS
 SELECT _entries.neuron,
    _entries.sequence,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_entries.at)::double precision * '00:00:00.000001'::interval)) AS at,
    _entries.alias,
    _entries.peer AS source,
    _entries.synapse_id,
    _entries.correlation_id,
    _entries.causation_id,
    _entries.actor,
    ( SELECT _principals.username
           FROM public._principals
          WHERE (_principals.id = _entries.actor)) AS username,
    _entries.outcome,
    ((_entries.error)::jsonb ->> 'reason'::text) AS error,
    (_entries.body)::jsonb AS body,
    _entries."position",
    ((_entries.duration)::double precision / (1000)::double precision) AS duration_ms
   FROM public._entries
  WHERE (_entries.direction = 0);
CREATE VIEW public.latest_readings AS
 SELECT candidates.device,
    candidates.sensor,
    candidates.sensed_at,
    candidates.value,
    candidates.unit,
    candidates.carried,
    candidates.node,
    candidates.state,
    candidates.token,
    candidates.neuron,
    candidates.sequence,
    candidates.sent_value
   FROM ( SELECT s.name AS device,
            l.sensor,
            r._time AS sensed_at,
            r.value,
            l.unit,
            l.carried,
            l.node,
            l.state,
            l.token,
            s.neuron,
            r._sequence AS sequence,
            r.sent_value,
            row_number() OVER (PARTITION BY s.name, s.neuron, l.sensor ORDER BY r._time DESC, r._number DESC) AS _place
           FROM ((public._sources s
             CROSS JOIN public._labels_readings l)
             CROSS JOIN public._rows_readings r)
          WHERE ((s.table_name = 'readings'::text) AND (s.neuron IS NOT NULL) AND (l._source = s.id) AND (r._source = l._source) AND (r._time = ( SELECT _rows_readings._time
                   FROM public._rows_readings
                  WHERE ((_rows_readings._source = l._source) AND ((_rows_readings._label + 0) = l._id) AND (_rows_readings._time <= ( SELECT _hours_readings._last_time
                           FROM public._hours_readings
                          WHERE (_hours_readings._label = l._id)
                          ORDER BY _hours_readings._hour DESC
                         LIMIT 1)))
                  ORDER BY _rows_readings._time DESC
                 LIMIT 1)) AND ((r._label + 0) = l._id))) candidates
  WHERE (candidates._place = 1);
CREATE VIEW public.memories AS
 SELECT items.neuron,
    (items.value ->> 'namespace'::text) AS namespace,
    (items.value ->> 'key'::text) AS key,
    (items.value ->> 'text'::text) AS text,
    (items.value -> 'metadata'::text) AS metadata
   FROM public.items
  WHERE ((substr(items.neuron, 1, 7) = 'memory/'::text) AND (items.collection = 'rows'::text));
CREATE VIEW public.neuron_types AS
 SELECT _declared_types.type,
    _declared_types.owner,
    (_declared_types.contract)::jsonb AS contract
   FROM public._declared_types;
CREATE VIEW public.operations AS
 SELECT items.neuron AS execution,
    ((items.value #>> '{key}'::text[]) COLLATE "C") AS key,
    (items.value #>> '{target}'::text[]) AS target,
    (items.value #>> '{phase}'::text[]) AS phase,
    ((items.value #>> '{safe_to_repeat}'::text[]))::boolean AS safe_to_repeat,
    ((items.value #>> '{attempt}'::text[]))::bigint AS attempt,
    ((items.value #>> '{dispatches}'::text[]))::bigint AS dispatches,
    NULLIF((items.value #> '{response}'::text[]), 'null'::jsonb) AS response,
    NULLIF((items.value #> '{hint}'::text[]), 'null'::jsonb) AS hint,
    (items.value #>> '{failure,reason}'::text[]) AS error,
    (items.value #>> '{resolution}'::text[]) AS resolution,
    (items.value #>> '{resolved_by}'::text[]) AS resolved_by,
    (items.value #>> '{summary}'::text[]) AS summary,
    ((items.value #>> '{updated_at}'::text[]))::timestamp with time zone AS updated_at,
    COALESCE(((items.value #>> '{round}'::text[]))::bigint, (1)::bigint) AS round
   FROM public.items
  WHERE ((items.collection = ANY (ARRAY['operations'::text, 'past'::text])) AND (substr(items.neuron, 1, 13) = 'db.execution/'::text));
CREATE VIEW public.outbox AS
 SELECT _all_waiting.id AS delivery,
    _all_waiting.source,
    _all_waiting.target,
    _all_waiting.alias,
    _all_waiting.synapse_id,
    _all_waiting.correlation_id,
    (_all_waiting.tries + _all_waiting.crashes) AS tries,
    _all_waiting.last_error,
    (_all_waiting.body)::jsonb AS body,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_all_waiting.due_at)::double precision * '00:00:00.000001'::interval)) AS due_at
   FROM public._all_waiting;
CREATE VIEW public.outgoing AS
 SELECT _entries.neuron,
    _entries.sequence,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_entries.at)::double precision * '00:00:00.000001'::interval)) AS at,
    _entries.alias,
    _entries.peer AS target,
    _entries.synapse_id,
    _entries.correlation_id,
    _entries.causation_id,
    _entries.actor,
    ( SELECT _principals.username
           FROM public._principals
          WHERE (_principals.id = _entries.actor)) AS username,
    (_entries.outcome IS NOT NULL) AS unrouted,
    (_entries.body)::jsonb AS body,
    _entries."position"
   FROM public._entries
  WHERE (_entries.direction = 1);
CREATE VIEW public.readings AS
 SELECT s.name AS device,
    l.sensor,
    r._time AS sensed_at,
    r.value,
    l.unit,
    l.carried,
    l.node,
    l.state,
    l.token,
    s.neuron,
    r._sequence AS sequence,
    r.sent_value
   FROM ((public._sources s
     CROSS JOIN public._rows_readings r)
     CROSS JOIN public._labels_readings l)
  WHERE ((s.table_name = 'readings'::text) AND (s.neuron IS NOT NULL) AND (r._source = s.id) AND (l._id = r._label));
CREATE VIEW public.restores AS
 SELECT _restores.at AS generation,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_restores.at)::double precision * '00:00:00.000001'::interval)) AS at,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_restores.backup_at)::double precision * '00:00:00.000001'::interval)) AS backup_at
   FROM public._restores;
CREATE VIEW public.traffic AS
 SELECT _all_traffic.peer AS source,
    _all_traffic.neuron AS target,
    _all_traffic.alias,
    NULLIF(_all_traffic.method, ''::text) AS method,
    _all_traffic.outcome,
    _all_traffic.entries,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_all_traffic.first_at)::double precision * '00:00:00.000001'::interval)) AS first_at,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((_all_traffic.last_at)::double precision * '00:00:00.000001'::interval)) AS last_at,
    _all_traffic."position"
   FROM public._all_traffic;
ALTER TABLE ONLY public._dead ALTER COLUMN serial SET DEFAULT nextval('public._dead_serial_seq'::regclass);
ALTER TABLE ONLY public._delayed ALTER COLUMN serial SET DEFAULT nextval('public._delayed_serial_seq'::regclass);
ALTER TABLE ONLY public._deliveries ALTER COLUMN serial SET DEFAULT nextval('public._deliveries_serial_seq'::regclass);
ALTER TABLE ONLY public._entries ALTER COLUMN "position" SET DEFAULT nextval('public._entries_position_seq'::regclass);
ALTER TABLE ONLY public._labels_readings ALTER COLUMN _id SET DEFAULT nextval('public._labels_readings__id_seq'::regclass);
ALTER TABLE ONLY public._sources ALTER COLUMN id SET DEFAULT nextval('public._sources_id_seq'::regclass);
INSERT INTO public._calls VALUES ('depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying', '64748462062e9db8e6a3b7f77970b160', 1, 'depot.store 1 {"item":"salt"}', '64748462069c89555ba91faf7a024204.5ad28ef0536bfa0cbabd63f070826ef5', 'depot.shelf/salt', '[["handled", "depot.stock", "{\"count\":1}", 1], "6474846206cc637ee87a1613e443df78", true]', 1767225600010696, 0);
INSERT INTO public._counters VALUES ('identity', 1945596235299);
INSERT INTO public._counters VALUES ('clock_step', 0);
INSERT INTO public._counters VALUES ('clock_behind', 0);
INSERT INTO public._counters VALUES ('created_at', 1798786074323002);
INSERT INTO public._counters VALUES ('membership', 3);
INSERT INTO public._dead VALUES (1, '6474846c8e3b0fa002e390f0485e2b0b', 'depot.shelf/a', 'add817c4e44c8a4c0b01fd6bd5bf', 'send', 'depot.fragile', 1, '{}', '6474846c8e3b0fa002e390f0485e2b0b', 'db.client/4c1029697ee358715d3a14a2add817c4.script', 0, 1767225611051953, 1767225611051953, '6474846c8e3b0fa002e390f0485e2b0b', NULL, '4c1029697ee358715d3a14a2add817c4', 1, NULL, NULL, 1, 0, 'ValueError: It broke.', 1767225611053351, NULL, NULL, NULL, 'Traceback (most recent call last):
  File "depot.py", line 70, in lift
    raise ValueError("It broke.")
ValueError: It broke.');
INSERT INTO public._declared_types VALUES ('db.synapse-graph', 'dev', '{"private": false, "handles": {"db.connect": "db.connected", "db.connection-expiry": null, "db.disconnect": "db.disconnected", "db.workspace.member-removed": null}, "broadcasts": {"db.workspace.member-removed": "main"}, "capabilities": [], "emits": ["db.disconnected"], "sends": [], "calls": []}');
INSERT INTO public._declared_types VALUES ('db.client', 'dev', '{"private": true, "handles": {}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO public._declared_types VALUES ('db.workspace', 'dev', '{"private": false, "handles": {"db.workspace.member-added": null, "db.workspace.member-removed": null, "db.workspace.read-membership": "db.workspace.membership", "db.workspace.role-changed": null}, "broadcasts": {}, "capabilities": [], "emits": ["db.workspace.member-added", "db.workspace.member-removed", "db.workspace.role-changed"], "sends": [], "calls": []}');
INSERT INTO public._declared_types VALUES ('db.execution', 'dev', '{"private": true, "handles": {"db.execution.admit": null, "db.execution.alarm": null, "db.execution.cancel": "db.execution.snapshot", "db.execution.ended": null, "db.execution.launch": "db.execution.snapshot", "db.execution.progress": null, "db.execution.read": "db.execution.snapshot", "db.execution.read-operations": "db.execution.operations", "db.execution.resolve-operation": "db.execution.snapshot", "db.execution.retry": "db.execution.snapshot", "db.execution.revoke": null, "db.execution.start": "db.execution.snapshot", "db.execution.unblock": "db.execution.snapshot", "db.execution.watch": null, "db.execution.withdraw": null, "db.restored": null}, "broadcasts": {}, "capabilities": [], "emits": ["db.execution.terminal", "db.execution.waiting"], "sends": ["db.execution.ended", "db.execution.enlist", "db.execution.enqueue", "db.execution.retry", "db.execution.terminal", "db.execution.waiting", "db.execution.watch", "db.execution.withdraw"], "calls": []}');
INSERT INTO public._declared_types VALUES ('db.execution.roster', 'dev', '{"private": false, "handles": {"db.execution.enlist": null, "db.execution.sweep": null, "db.workspace.member-removed": null}, "broadcasts": {"db.workspace.member-removed": "main"}, "capabilities": [], "emits": [], "sends": ["db.execution.revoke"], "calls": []}');
INSERT INTO public._declared_types VALUES ('db.execution.worker', 'dev', '{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
INSERT INTO public._declared_types VALUES ('sensors.publisher', 'dev', '{"private": false, "handles": {}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO public._declared_types VALUES ('sensors.device', 'dev', '{"private": false, "handles": {"sensors.check-silence": null, "sensors.frames": null, "sensors.handle-frames": "sensors.frames-handled", "sensors.imported-templates": null, "sensors.lease-ended": null, "sensors.readings": null, "sensors.retag": null, "sensors.take-masking-step": "sensors.masking-step"}, "broadcasts": {}, "capabilities": [], "emits": ["sensors.offline", "sensors.online", "sensors.readings"], "sends": ["sensors.presence"], "calls": []}');
INSERT INTO public._declared_types VALUES ('sensors.registry', 'dev', '{"private": false, "handles": {"sensors.assign-ids": "sensors.ids-assigned", "sensors.freed-earlier": null, "sensors.imported-lease": null, "sensors.lease-ended": null, "sensors.presence": null, "sensors.release-ids": "sensors.ids-released"}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["sensors.lease-ended"], "calls": []}');
INSERT INTO public._declared_types VALUES ('sensors.transport', 'dev', '{"private": false, "handles": {"sensors.recall-notes": "sensors.transport-notes", "sensors.transport-notes": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO public._declared_types VALUES ('time.schedule', 'dev', '{"private": true, "handles": {"time.arm-schedule": "time.schedule-armed", "time.cancel-schedule": "time.schedule-cancelled", "time.due": null}, "broadcasts": {}, "capabilities": [], "emits": ["time.schedule-armed", "time.schedule-cancelled", "time.schedule-tick"], "sends": [], "calls": []}');
INSERT INTO public._declared_types VALUES ('time.timer', 'dev', '{"private": true, "handles": {"time.cancel-timer": "time.timer-cancelled", "time.due": null, "time.start-timer": "time.timer-scheduled"}, "broadcasts": {}, "capabilities": [], "emits": ["time.timer-cancelled", "time.timer-elapsed", "time.timer-scheduled"], "sends": [], "calls": []}');
INSERT INTO public._declared_types VALUES ('ui.button', 'dev', '{"private": true, "handles": {"ui.button-clicked": "ui.button-activated", "ui.copy-element": "ui.element-changed", "ui.fill-element": "ui.element-changed", "ui.offer-buttons": "ui.buttons-offered"}, "broadcasts": {}, "capabilities": [], "emits": ["ui.button-activated", "ui.element-changed"], "sends": ["db.connect", "db.disconnect", "ui.fill-element"], "calls": []}');
INSERT INTO public._declared_types VALUES ('ui.chart', 'dev', '{"private": true, "handles": {"ui.chart-point": null, "ui.configure-chart": "ui.element-changed", "ui.copy-element": "ui.element-changed", "ui.fill-element": "ui.element-changed"}, "broadcasts": {}, "capabilities": [], "emits": ["ui.element-changed"], "sends": ["ui.fill-element"], "calls": []}');
INSERT INTO public._declared_types VALUES ('ui.diagram', 'dev', '{"private": true, "handles": {"ui.configure-diagram": "ui.element-changed", "ui.copy-element": "ui.element-changed", "ui.edge": null, "ui.fill-element": "ui.element-changed", "ui.node": null}, "broadcasts": {}, "capabilities": [], "emits": ["ui.element-changed"], "sends": ["ui.fill-element"], "calls": []}');
INSERT INTO public._declared_types VALUES ('ui.surface', 'dev', '{"private": true, "handles": {"ui.close-surface": "ui.surface-closed", "ui.control-activated": null, "ui.edit-surface": "ui.surface-opened", "ui.element-changed": null, "ui.note": null, "ui.open-surface": "ui.surface-opened", "ui.publish-surface": "ui.surface-opened", "ui.show-copy": "ui.surface-opened", "ui.timer-card": null}, "broadcasts": {}, "capabilities": [], "emits": ["ui.control-activated", "ui.element-changed", "ui.surface-closed", "ui.surface-opened"], "sends": ["db.connect", "db.disconnect", "ui.copy-element", "ui.show-copy"], "calls": []}');
INSERT INTO public._declared_types VALUES ('db.webhook.endpoint', 'dev', '{"private": false, "handles": {}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO public._declared_types VALUES ('db.webhook', 'dev', '{"private": false, "handles": {"db.webhook.deliver": "db.webhook.receipt", "db.webhook.forget": null, "db.webhook.subscribe": "db.webhook.subscribed", "db.webhook.unsubscribe": "db.webhook.unsubscribed"}, "broadcasts": {}, "capabilities": [], "emits": ["db.webhook.delivery-accepted", "db.webhook.delivery-conflict", "db.webhook.delivery-duplicate"], "sends": [], "calls": []}');
INSERT INTO public._declared_types VALUES ('depot.shelf', 'dev', '{"private": false, "handles": {"depot.fragile": null, "depot.note": null, "depot.store": "depot.stock", "sensors.readings": null, "time.schedule-tick": null, "time.timer-elapsed": null}, "broadcasts": {}, "capabilities": ["mend", "plan", "read_notes"], "emits": [], "sends": [], "calls": []}');
INSERT INTO public._declared_types VALUES ('depot.clerk', 'dev', '{"private": true, "handles": {"depot.reorder": null}, "broadcasts": {}, "capabilities": ["delegate"], "emits": [], "sends": ["depot.reorder", "depot.store"], "calls": []}');
INSERT INTO public._declared_types VALUES ('depot.ship', 'dev', '{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
INSERT INTO public._declared_types VALUES ('ai.model', 'dev', '{"private": true, "handles": {"ai.generate": "ai.generated"}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": [], "calls": []}');
INSERT INTO public._declared_types VALUES ('ai.assistant', 'dev', '{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
INSERT INTO public._declared_types VALUES ('behavior', 'dev', '{"private": false, "handles": {"behavior.activate": "behavior.revision-changed", "behavior.decide": "behavior.revision-changed", "behavior.propose": "behavior.revision-changed", "behavior.read-active": "behavior.active", "behavior.review": "behavior.reviewed", "behavior.revoke": "behavior.revision-changed", "behavior.roll-back": "behavior.revision-changed", "behavior.track": null}, "broadcasts": {}, "capabilities": [], "emits": ["behavior.revision-changed"], "sends": ["db.connect", "db.disconnect", "db.execution.cancel", "db.mcp.list-providers"], "calls": []}');
INSERT INTO public._declared_types VALUES ('behavior.runner', 'dev', '{"private": true, "handles": {"behavior.consent": "behavior.consented", "behavior.ran.finished": null, "behavior.read-consent": "behavior.consented", "behavior.run": "behavior.run-started"}, "broadcasts": {}, "capabilities": [], "emits": ["behavior.ran"], "sends": ["behavior.read-active", "behavior.review", "behavior.track", "db.execution.launch", "db.execution.read"], "calls": []}');
INSERT INTO public._declared_types VALUES ('behavior.script', 'dev', '{"private": true, "handles": {"db.execution.enqueue": null, "db.execution.tick": null}, "broadcasts": {}, "capabilities": [], "emits": [], "sends": ["db.execution.admit"], "calls": []}');
INSERT INTO public._declared_types VALUES ('chat', 'dev', '{"private": true, "handles": {"chat.bind-responder": "chat.responder-bound", "chat.cancel-turn": "chat.turn-lifecycle", "chat.delete-messages": "chat.messages-deleted", "chat.read-transcript-request": "chat.transcript-read", "chat.read-turn": "chat.turn-read", "chat.report-action": null, "chat.send-message": "chat.turn-accepted", "chat.show-cards": "chat.cards-shown", "chat.watch-execution": null, "db.execution.terminal": null, "db.execution.waiting": null, "ui.button-activated": null, "ui.note": null, "ui.timer-card": null}, "broadcasts": {}, "capabilities": [], "emits": ["chat.messages-deleted", "chat.noted", "chat.responded", "chat.turn-lifecycle", "chat.user-messaged"], "sends": ["db.connect", "db.disconnect", "db.execution.cancel", "db.execution.read", "db.execution.start", "db.execution.unblock", "ui.offer-buttons"], "calls": []}');
INSERT INTO public._declared_types VALUES ('memory', 'dev', '{"private": true, "handles": {"memory.reindex": "memory.reindex-started", "memory.reindex-step": null, "memory.remove-vector": "memory.vector-removed", "memory.search-vector": "memory.vector-matches", "memory.store-vector": "memory.vector-stored", "memory.store-vectors": "memory.vectors-stored"}, "broadcasts": {}, "capabilities": [], "emits": ["memory.reindexed"], "sends": [], "calls": []}');
INSERT INTO public._delayed VALUES (4, '6474846c89550f7bcda8056c3d15eef7', 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', 'alarm:next', 'alarm', 'db.execution.alarm', 1, '{"due_at":"2026-01-31T00:00:11.030723Z"}', '6474846c89550f7bcda8056c3d15eef7', 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', 0, 1767225611031888, 1769817611030723, '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c890c3b42534097cabaf3897a', NULL, 1, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, 0);
INSERT INTO public._delayed VALUES (5, '6474846c8dc02b30e5eeac76148b2758', 'depot.shelf/a', 'depot.shelf/a', 'send', 'depot.note', 1, '{"text":"delayed"}', '6474846c8dc02b30e5eeac76148b2758', 'depot.shelf/a', 3, 1767225611049986, 1767232811049986, '6474846c8d63acf71a92a0d3ae36b56f', '6474846c8d63acf71a92a0d3ae36b56f', '4c1029697ee358715d3a14a2add817c4', 1, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, 1);
INSERT INTO public._delayed VALUES (6, '6474846c8dc02d7a09e469e6ec62b2c8', 'depot.shelf/a', 'alarm:audit', 'alarm', 'depot.note', 1, '{"text":"alarm"}', '6474846c8dc02d7a09e469e6ec62b2c8', 'depot.shelf/a', 0, 1767225611049986, 1767229211049986, '6474846c8d63acf71a92a0d3ae36b56f', '6474846c8d63acf71a92a0d3ae36b56f', '4c1029697ee358715d3a14a2add817c4', 1, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, 1);
INSERT INTO public._delayed VALUES (7, '6474846c902f9d3496fd35d0adf20806', 'time.timer/4c1029697ee358715d3a14a2add817c4.tea', 'alarm:due', 'alarm', 'time.due', 1, '{"generation":1}', '6474846c902f9d3496fd35d0adf20806', 'time.timer/4c1029697ee358715d3a14a2add817c4.tea', 0, 1767225611059961, 1767231011059103, '6474846c8ff9e4c1d7a12e1bbcfcfe61', '6474846c8ff9e4c1d7a12e1bbcfcfe61', '4c1029697ee358715d3a14a2add817c4', 1, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, 1);
INSERT INTO public._delayed VALUES (8, '6474846c91882fb8eabca8d0b341facd', 'time.schedule/4c1029697ee358715d3a14a2add817c4.daily', 'alarm:due', 'alarm', 'time.due', 1, '{"generation":1}', '6474846c91882fb8eabca8d0b341facd', 'time.schedule/4c1029697ee358715d3a14a2add817c4.daily', 0, 1767225611065474, 1767312011064753, '6474846c915b024db452d8d9312e0d66', '6474846c915b024db452d8d9312e0d66', '4c1029697ee358715d3a14a2add817c4', 1, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, 1);
INSERT INTO public._delayed VALUES (9, '6474846c92ee719c0febd845d0dfae43', 'sensors.device/42', 'alarm:silence', 'alarm', 'sensors.check-silence', 1, '{"due_at":"2026-01-01T00:05:11.069000Z"}', '6474846c92ee719c0febd845d0dfae43', 'sensors.device/42', 0, 1767225611071207, 1767225911069000, '6474846c927f168e4744c4d98344bab6', '6474846c927f168e4744c4d98344bab6', NULL, 1, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, 0);
INSERT INTO public._deliveries VALUES (2, '64748462062e9db8e6a3b7f77970b160', 'depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying', '9790033dce655885c95f197468a1', 'send', 'depot.reorder', 1, '{"shelf":"salt"}', '64748462062e9db8e6a3b7f77970b160', 'db.client/fdee430d40bd57deeac186cd9790033d.script', 0, 1767225600008938, 1767225600008938, '64748462062e9db8e6a3b7f77970b160', NULL, 'fdee430d40bd57deeac186cd9790033d', 1, NULL, NULL, 0, 0, NULL, 1767236400012319, NULL, NULL, NULL);
INSERT INTO public._deliveries VALUES (6, '6474846b8efbf48223a7711a81332876', 'depot.clerk/fdee430d40bd57deeac186cd9790033d.told', 'depot.shelf/rice', 'reply', 'depot.stock', 1, '{"count":1}', '6474846b8efbf48223a7711a81332876', 'depot.shelf/rice', 1, 1767225610006463, 1767225610006463, '6474846204c1b4dda0f3b97ae276f6c7', '6474846205648f7242485e3a0a5d2f34', 'fdee430d40bd57deeac186cd9790033d', 2, NULL, 'depot.store 1 {"item":"rice"}', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public._deliveries VALUES (7, '6474846b8efbf184c17c627923c6612f', 'depot.clerk/fdee430d40bd57deeac186cd9790033d.told', 'depot.shelf/rice', 'failure', 'db.route-outcome', 1, '{"delivery":"647484620564867a7c65c1e582e2e662","alias":"depot.reorder","receiver":"depot.shelf/rice","kind":"refused","code":"unhandled","reason":"depot.shelf has no handler for ''depot.reorder''.","fix":"Did you mean depot.store? Choose from: depot.fragile, depot.note, depot.store, sensors.readings, time.schedule-tick, time.timer-elapsed."}', '6474846b8efbf184c17c627923c6612f', 'depot.shelf/rice', 0, 1767225610006463, 1767225610006463, '6474846204c1b4dda0f3b97ae276f6c7', '647484620564867a7c65c1e582e2e662', 'fdee430d40bd57deeac186cd9790033d', 2, NULL, 'depot.reorder 1 {"shelf":"rice"}', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public._deliveries VALUES (30, '6474846c8eca6128408bd30435b4221e', 'depot.shelf/paused', 'add817c4e44c8a4c0b01fd6bd5bf', 'send', 'depot.note', 1, '{"text":"one"}', '6474846c8eca6128408bd30435b4221e', 'db.client/4c1029697ee358715d3a14a2add817c4.script', 0, 1767225611054247, 1767225611054247, '6474846c8eca6128408bd30435b4221e', NULL, '4c1029697ee358715d3a14a2add817c4', 1, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public._deliveries VALUES (31, '6474846c8eca7468864a7a50b48d73f1', 'depot.shelf/paused', 'add817c4e44c8a4c0b01fd6bd5bf', 'send', 'depot.note', 1, '{"text":"two"}', '6474846c8eca7468864a7a50b48d73f1', 'db.client/4c1029697ee358715d3a14a2add817c4.script', 0, 1767225611054247, 1767225611054247, '6474846c8eca7468864a7a50b48d73f1', NULL, '4c1029697ee358715d3a14a2add817c4', 1, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public._deliveries VALUES (32, '6474846c8eca73c4cfc6e62585940927', 'depot.shelf/paused', 'add817c4e44c8a4c0b01fd6bd5bf', 'send', 'depot.note', 1, '{"text":"three"}', '6474846c8eca73c4cfc6e62585940927', 'db.client/4c1029697ee358715d3a14a2add817c4.script', 0, 1767225611054247, 1767225611054247, '6474846c8eca73c4cfc6e62585940927', NULL, '4c1029697ee358715d3a14a2add817c4', 1, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public._entries VALUES (1, 'depot.clerk/fdee430d40bd57deeac186cd9790033d.told', 0, 1, 1767225600005704, 'db.capability-requested', 1, 'db.client/fdee430d40bd57deeac186cd9790033d.script', '6474846204c1b4dda0f3b97ae276f6c7', '6474846204c1b4dda0f3b97ae276f6c7', NULL, 'fdee430d40bd57deeac186cd9790033d', 'handled', NULL, '{"method":"delegate","arguments":{"shelf":"rice"}}', 0, '["ask","",0,1,2599,0,0,0,2,{"delays":{"0":10000000,"1":10000000}}]', '=');
INSERT INTO public._entries VALUES (2, 'depot.clerk/fdee430d40bd57deeac186cd9790033d.told', 1, 1, 1767225600005704, 'depot.store', 1, 'depot.shelf/rice', '6474846205648f7242485e3a0a5d2f34', '6474846204c1b4dda0f3b97ae276f6c7', '6474846204c1b4dda0f3b97ae276f6c7', 'fdee430d40bd57deeac186cd9790033d', NULL, NULL, '{"item":"rice"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (3, 'depot.clerk/fdee430d40bd57deeac186cd9790033d.told', 1, 2, 1767225600005704, 'depot.reorder', 1, 'depot.shelf/rice', '647484620564867a7c65c1e582e2e662', '6474846204c1b4dda0f3b97ae276f6c7', '6474846204c1b4dda0f3b97ae276f6c7', 'fdee430d40bd57deeac186cd9790033d', NULL, NULL, '{"shelf":"rice"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (4, 'depot.clerk/fdee430d40bd57deeac186cd9790033d.told', 1, 3, 1767225600005704, 'db.capability-completed', 1, 'db.client/fdee430d40bd57deeac186cd9790033d.script', '6474846205648d47c8a70639eb1167b3', '6474846204c1b4dda0f3b97ae276f6c7', '6474846204c1b4dda0f3b97ae276f6c7', 'fdee430d40bd57deeac186cd9790033d', NULL, NULL, '{"request":"6474846204c1b4dda0f3b97ae276f6c7","result":null}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (5, 'depot.clerk/fdee430d40bd57deeac186cd9790033d.told', 0, 2, 1767225600007648, 'db.pause', 1, 'db.client/fdee430d40bd57deeac186cd9790033d.script', '6474846205dda732bb9476518aa5dc70', '6474846205dda732bb9476518aa5dc70', NULL, 'fdee430d40bd57deeac186cd9790033d', 'handled', NULL, '{}', NULL, NULL, '');
INSERT INTO public._entries VALUES (6, 'depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying', 1, 1, 1767225600010696, 'depot.store', 1, 'depot.shelf/salt', '64748462069c89555ba91faf7a024204', '64748462062e9db8e6a3b7f77970b160', '64748462062e9db8e6a3b7f77970b160', 'fdee430d40bd57deeac186cd9790033d', NULL, NULL, '{"item":"salt"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (7, 'depot.shelf/salt', 0, 1, 1767225600011462, 'depot.store', 1, 'depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying', '64748462069c89555ba91faf7a024204', '64748462062e9db8e6a3b7f77970b160', '64748462062e9db8e6a3b7f77970b160', 'fdee430d40bd57deeac186cd9790033d', 'handled', NULL, '{"item":"salt"}', 0, '["call",".5ad28ef0536bfa0cbabd63f070826ef5",1,2,766,0,0,0,0,{}]', '{"counts":[0,0,{"salt":"="}]}
=');
INSERT INTO public._entries VALUES (8, 'depot.shelf/salt', 1, 1, 1767225600011462, 'depot.stock', 1, 'depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying', '6474846206cc637ee87a1613e443df78', '64748462062e9db8e6a3b7f77970b160', '64748462069c89555ba91faf7a024204', 'fdee430d40bd57deeac186cd9790033d', NULL, NULL, '{"count":1}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (9, 'depot.shelf/rice', 0, 1, 1767225610006463, 'depot.store', 1, 'depot.clerk/fdee430d40bd57deeac186cd9790033d.told', '6474846205648f7242485e3a0a5d2f34', '6474846204c1b4dda0f3b97ae276f6c7', '6474846204c1b4dda0f3b97ae276f6c7', 'fdee430d40bd57deeac186cd9790033d', 'handled', NULL, '{"item":"rice"}', 0, '["send","",1,1,755,10000004,0,0,0,{}]', '{"counts":[0,0,{"rice":"="}]}
=');
INSERT INTO public._entries VALUES (10, 'depot.shelf/rice', 1, 1, 1767225610006463, 'depot.stock', 1, 'depot.clerk/fdee430d40bd57deeac186cd9790033d.told', '6474846b8efbf48223a7711a81332876', '6474846204c1b4dda0f3b97ae276f6c7', '6474846205648f7242485e3a0a5d2f34', 'fdee430d40bd57deeac186cd9790033d', NULL, NULL, '{"count":1}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (11, 'depot.shelf/rice', 0, 2, 1767225610006463, 'depot.reorder', 1, 'depot.clerk/fdee430d40bd57deeac186cd9790033d.told', '647484620564867a7c65c1e582e2e662', '6474846204c1b4dda0f3b97ae276f6c7', '6474846204c1b4dda0f3b97ae276f6c7', 'fdee430d40bd57deeac186cd9790033d', 'refused', '{"delivery":"647484620564867a7c65c1e582e2e662","alias":"depot.reorder","receiver":"depot.shelf/rice","kind":"refused","code":"unhandled","reason":"depot.shelf has no handler for ''depot.reorder''.","fix":"Did you mean depot.store? Choose from: depot.fragile, depot.note, depot.store, sensors.readings, time.schedule-tick, time.timer-elapsed."}', '{"shelf":"rice"}', NULL, '["send","",2,1,755,10000004,0,1,0,{}]', '');
INSERT INTO public._entries VALUES (12, 'ui.chart/4c1029697ee358715d3a14a2add817c4.sales', 0, 1, 1767225611015145, 'ui.chart-point', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c84e21941ff6057a277b5b423', '6474846c84e21941ff6057a277b5b423', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"series":"","label":"May","value":3.0}', 0, '["send","",0,1,1474,0,0,0,1,{}]', '=');
INSERT INTO public._entries VALUES (13, 'ui.chart/4c1029697ee358715d3a14a2add817c4.sales', 1, 1, 1767225611015145, 'ui.element-changed', 1, NULL, '6474846c853e9fb988561712e8e5216a', '6474846c84e21941ff6057a277b5b423', '6474846c84e21941ff6057a277b5b423', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"element":"ui.chart/4c1029697ee358715d3a14a2add817c4.sales","revision":1}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (14, 'ui.button/4c1029697ee358715d3a14a2add817c4.choice', 1, 1, 1767225611015552, 'db.connect', 1, 'db.synapse-graph/main', '6474846c855809a1cf6a659eb4862b21', '6474846c8502dc0ef178a1bb6eeca1a4', '6474846c8502dc0ef178a1bb6eeca1a4', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"connection_id":"ui.button 87f3fc9bbc0891b98676","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer."}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (15, 'db.synapse-graph/main', 0, 1, 1767225611017558, 'db.connect', 1, 'ui.button/4c1029697ee358715d3a14a2add817c4.choice', '6474846c855809a1cf6a659eb4862b21', '6474846c8502dc0ef178a1bb6eeca1a4', '6474846c8502dc0ef178a1bb6eeca1a4', '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"connection_id":"ui.button 87f3fc9bbc0891b98676","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer."}', 0, '["call",".b8033c653c83e0ac9c4c8b6a0cf6d080",1,2,2006,0,0,0,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]', '{"connections":[0,0,{"4c1029697ee358715d3a14a2add817c4 ui.button 87f3fc9bbc0891b98676":"="}]}
');
INSERT INTO public._entries VALUES (16, 'db.synapse-graph/main', 1, 1, 1767225611017558, 'db.connected', 1, 'ui.button/4c1029697ee358715d3a14a2add817c4.choice', '6474846c85d564f6259f4329e6f4590b', '6474846c8502dc0ef178a1bb6eeca1a4', '6474846c855809a1cf6a659eb4862b21', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"connection_id":"ui.button 87f3fc9bbc0891b98676","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer.","warnings":[],"scope":"private"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (17, 'ui.button/4c1029697ee358715d3a14a2add817c4.choice', 0, 1, 1767225611018595, 'ui.offer-buttons', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8502dc0ef178a1bb6eeca1a4', '6474846c8502dc0ef178a1bb6eeca1a4', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"buttons":[{"button_id":"yes","label":"Yes","action":"agreed","expires_at":null}],"text":"","repeatable":false,"target":"chat/main","transform":null,"offer_id":"go"}', 3042, '["ask","",0,1,4405,0,0,1,1,{"calls":{"1":["6474846c855809a1cf6a659eb4862b21","6474846c85d564f6259f4329e6f4590b","handled",1,3042]}}]', '=');
INSERT INTO public._entries VALUES (18, 'ui.button/4c1029697ee358715d3a14a2add817c4.choice', 0, 2, 1767225611018595, 'db.connected', 1, 'db.synapse-graph/main', '6474846c85d564f6259f4329e6f4590b', '6474846c8502dc0ef178a1bb6eeca1a4', '6474846c855809a1cf6a659eb4862b21', '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"connection_id":"ui.button 87f3fc9bbc0891b98676","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","synapse_alias":"ui.button-activated","target":"chat/main","transform":null,"expires_at":null,"intent":"Carries the clicks of an offer.","warnings":[],"scope":"private"}', NULL, NULL, '');
INSERT INTO public._entries VALUES (19, 'ui.button/4c1029697ee358715d3a14a2add817c4.choice', 1, 2, 1767225611018595, 'ui.element-changed', 1, NULL, '6474846c8616312ebad640fb19488dec', '6474846c8502dc0ef178a1bb6eeca1a4', '6474846c8502dc0ef178a1bb6eeca1a4', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"element":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","revision":1}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (20, 'ui.button/4c1029697ee358715d3a14a2add817c4.choice', 1, 3, 1767225611018595, 'ui.buttons-offered', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c86163af1d9b8a714e61a441c', '6474846c8502dc0ef178a1bb6eeca1a4', '6474846c8502dc0ef178a1bb6eeca1a4', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"button":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","offer_id":"go"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (21, 'memory/4c1029697ee358715d3a14a2add817c4.main', 0, 1, 1767225611020835, 'memory.store-vector', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c867bf2ca6308795f4a02b853', '6474846c867bf2ca6308795f4a02b853', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"namespace":"main","key":"tea","text":"green tea is on the top shelf","metadata":{},"payload":null}', 14, '["ask","",0,1,611,0,0,0,0,{}]', '?
');
INSERT INTO public._entries VALUES (22, 'memory/4c1029697ee358715d3a14a2add817c4.main', 1, 1, 1767225611020835, 'memory.vector-stored', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c86a239c650f244556f25e2a2', '6474846c867bf2ca6308795f4a02b853', '6474846c867bf2ca6308795f4a02b853', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"namespace":"main","key":"tea"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (23, 'memory/4c1029697ee358715d3a14a2add817c4.main', 0, 2, 1767225611024868, 'memory.store-vector', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c86da82b876e962c290096ac4', '6474846c86da82b876e962c290096ac4', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"namespace":"main","key":"van","text":"the van needs new tyres","metadata":{},"payload":null}', 5, '["ask","",0,1,3131,0,0,1,0,{}]', '?
');
INSERT INTO public._entries VALUES (24, 'memory/4c1029697ee358715d3a14a2add817c4.main', 1, 2, 1767225611024868, 'memory.vector-stored', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c879e4345e9bb17bca3f2c9bf', '6474846c86da82b876e962c290096ac4', '6474846c86da82b876e962c290096ac4', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"namespace":"main","key":"van"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (25, 'chat/4c1029697ee358715d3a14a2add817c4.main', 0, 1, 1767225611027134, 'chat.send-message', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c87f283f2c7a2bfb4e4e301cf', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"text":"Hello"}', 0, '["ask","",0,1,917,0,0,0,4,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]', '{"messages":[0,0,{"1":"="}],"turns":[0,0,{"a55a65fcdab04d15917c196731b10fb2":"="}]}
=');
INSERT INTO public._entries VALUES (26, 'chat/4c1029697ee358715d3a14a2add817c4.main', 1, 1, 1767225611027134, 'chat.user-messaged', 1, NULL, '6474846c882be7a18d723104f77383c1', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c87f283f2c7a2bfb4e4e301cf', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","sequence":1,"turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","idempotency_key":null}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (27, 'chat/4c1029697ee358715d3a14a2add817c4.main', 1, 2, 1767225611027134, 'chat.turn-lifecycle', 1, NULL, '6474846c882be857dd84f39e71545a13', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c87f283f2c7a2bfb4e4e301cf', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"pending","detail":null,"execution_id":null}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (28, 'chat/4c1029697ee358715d3a14a2add817c4.main', 1, 3, 1767225611027134, 'db.execution.start', 1, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', '6474846c882bece10ff18e0242af9fc3', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c87f283f2c7a2bfb4e4e301cf', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"worker":"ai.assistant","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026217Z"},"policy":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","notices":["waiting","terminal"],"retry_of":null,"priority":0,"goal_version":null}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (29, 'chat/4c1029697ee358715d3a14a2add817c4.main', 1, 4, 1767225611027134, 'chat.turn-lifecycle', 1, NULL, '6474846c882beea78c778ea6eb2083e6', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c87f283f2c7a2bfb4e4e301cf', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"running","detail":null,"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (30, 'chat/4c1029697ee358715d3a14a2add817c4.main', 1, 5, 1767225611027134, 'chat.turn-accepted', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c882beb8317e0aa3c03983ca8', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c87f283f2c7a2bfb4e4e301cf', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"running"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (31, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', 0, 1, 1767225611028886, 'db.execution.start', 1, 'chat/4c1029697ee358715d3a14a2add817c4.main', '6474846c882bece10ff18e0242af9fc3', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c87f283f2c7a2bfb4e4e301cf', '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"worker":"ai.assistant","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026217Z"},"policy":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","notices":["waiting","terminal"],"retry_of":null,"priority":0,"goal_version":null}', 0, '["send","",3,1,1752,0,0,0,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]},"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T00:00:18.528886Z\"}",null,1767225618528886,7500000]}}]', '=');
INSERT INTO public._entries VALUES (32, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', 1, 1, 1767225611028886, 'db.execution.snapshot', 1, 'chat/4c1029697ee358715d3a14a2add817c4.main', '6474846c88996004a0116be5ab0c1681', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c882bece10ff18e0242af9fc3', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026217Z"},"worker":"ai.assistant","policy":{"maximum_attempts":16,"retry_delay":0.2,"deadline":null},"state":"running","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.027134Z","updated_at":"2026-01-01T00:00:11.027134Z"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (44, 'behavior/idle', 0, 1, 1767225611036803, 'behavior.propose', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8a6155c20d66cb63789ee60d', '6474846c8a6155c20d66cb63789ee60d', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"source":"1 + 1","manifest":{"description":"Does nothing.","input":{},"triggers":[],"fires":{},"emits":[],"tools":{},"run_by":"builder","cpu_seconds":5.0,"memory_mib":64}}', 7, '["ask","",0,1,621,0,0,0,1,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]', '{"texts":[0,0,{"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551":"="}]}
=');
INSERT INTO public._entries VALUES (33, 'chat/4c1029697ee358715d3a14a2add817c4.main', 0, 2, 1767225611029140, 'db.execution.snapshot', 1, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', '6474846c88996004a0116be5ab0c1681', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c882bece10ff18e0242af9fc3', '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026217Z"},"worker":"ai.assistant","policy":{"maximum_attempts":16,"retry_delay":0.2,"deadline":null},"state":"running","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.027134Z","updated_at":"2026-01-01T00:00:11.027134Z"}', NULL, '["reply","",1,2,254,0,0,5,0,{"key":null,"original":"db.execution.start 1 {\"worker\":\"ai.assistant\",\"goal\":{\"chat\":\"chat/4c1029697ee358715d3a14a2add817c4.main\",\"turn_id\":\"a55a65fcdab04d15917c196731b10fb2\",\"text\":\"Hello\",\"history\":[],\"at\":\"2026-01-01T00:00:11.026217Z\"},\"policy\":null,\"origin\":\"chat/4c1029697ee358715d3a14a2add817c4.main\",\"notices\":[\"waiting\",\"terminal\"],\"retry_of\":null,\"priority\":0,\"goal_version\":null}","is_replayed":false}]', '');
INSERT INTO public._entries VALUES (34, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', 0, 2, 1767225611029140, 'db.execution.progress', 1, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', '6474846c889a0d3f7e5b1e7f9ca5499d', '6474846c87f283f2c7a2bfb4e4e301cf', NULL, NULL, 'handled', NULL, '{"operations":{}}', 0, '["post","",0,1,244,0,0,1,0,{}]', '?
~0 403 1 1404 405 4 7134813 81 38 },"began_at":null,"has_streamed":true,1184 61 1 01246 17 3 tru1267 252 0 ');
INSERT INTO public._entries VALUES (35, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', 0, 3, 1767225611030719, 'db.execution.progress', 1, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', '6474846c890be3e755485822de1b372a', '6474846c87f283f2c7a2bfb4e4e301cf', NULL, NULL, 'handled', NULL, '{"operations":{"step 1":"completed"}}', 0, '["post","",0,1,1,0,0,1,0,{}]', '?
~0 403 1 2404 404 5 28896813 81 59 "operation:step 1":{"kind":"call","status":"running","since784 24 171 29140Z","due_at":null,"seconds":null,"blocker":null,"ticket":"535cc976919f.2","is_safe":true,"tries":0,"value":null,"is_optional":false,"is_claimed":true,"returns":null}},896 43 1 0940 17 1 0960 35 1 1996 17 4 fals1016 252 0 ');
INSERT INTO public._entries VALUES (36, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', 0, 4, 1767225611031888, 'db.execution.progress', 1, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', '6474846c890c3b42534097cabaf3897a', '6474846c87f283f2c7a2bfb4e4e301cf', NULL, NULL, 'handled', NULL, '{"operations":{"step 1":"completed"}}', 0, '["post","",0,1,1165,0,0,1,2,{"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-31T00:00:11.030723Z\"}",null,1769817611030723,2591999998835]}}]', '~0 383 21 running","revision":3406 36 1 1446 123 4 null597 28 39 ],"retry_of":null,"origin":"chat/4c102948 27 13 main","actor"848 136 2 18986 38 1 01025 143 1 31169 17 3 tru1190 95 18 01T00:00:18.5288861303 139 0 ');
INSERT INTO public._entries VALUES (37, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', 1, 2, 1767225611031888, 'db.execution.terminal', 1, 'chat/4c1029697ee358715d3a14a2add817c4.main', '6474846c8955030e101fbcccded733e8', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c890c3b42534097cabaf3897a', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","name":"chat-a55a65fcdab04d15917c196731b10fb2","worker":"ai.assistant","state":"succeeded","revision":4,"result":{"text":"Noted.","cards":[]},"failure":null,"result_version":1}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (38, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', 1, 3, 1767225611031888, 'db.execution.terminal', 1, NULL, '6474846c8955038c9148624feac1c14f', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c890c3b42534097cabaf3897a', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","name":"chat-a55a65fcdab04d15917c196731b10fb2","worker":"ai.assistant","state":"succeeded","revision":4,"result":{"text":"Noted.","cards":[]},"failure":null,"result_version":1}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (39, 'chat/4c1029697ee358715d3a14a2add817c4.main', 0, 3, 1767225611032191, 'db.execution.terminal', 1, 'db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', '6474846c8955030e101fbcccded733e8', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c890c3b42534097cabaf3897a', '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","name":"chat-a55a65fcdab04d15917c196731b10fb2","worker":"ai.assistant","state":"succeeded","revision":4,"result":{"text":"Noted.","cards":[]},"failure":null,"result_version":1}', 0, '["send","",2,1,303,0,0,5,2,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]', '{"messages":[0,1,{"2":"="}],"turns":[0,1,{"a55a65fcdab04d15917c196731b10fb2":"~0 56 7 running65 38 4 null104 160 0 "}]}
~0 34 60 1,"running":"a55a65fcdab04d15917c196731b10fb2","queued":[],"64 25 0 ');
INSERT INTO public._entries VALUES (40, 'chat/4c1029697ee358715d3a14a2add817c4.main', 1, 6, 1767225611032191, 'chat.responded', 1, NULL, '6474846c8967f8b0cd9d2b7d247a8333', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c8955030e101fbcccded733e8', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","sequence":2,"turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Noted.","author":"ai.assistant","cards":[]}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (41, 'chat/4c1029697ee358715d3a14a2add817c4.main', 1, 7, 1767225611032191, 'chat.turn-lifecycle', 1, NULL, '6474846c8967f1491759edc372ae2244', '6474846c87f283f2c7a2bfb4e4e301cf', '6474846c8955030e101fbcccded733e8', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"completed","detail":null,"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (42, 'chat/4c1029697ee358715d3a14a2add817c4.main', 0, 4, 1767225611035015, 'chat.read-turn', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c89e3b1526dab775ded65a627', '6474846c89e3b1526dab775ded65a627', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"turn_id":"a55a65fcdab04d15917c196731b10fb2"}', 0, '["ask","",0,1,843,0,0,7,0,{}]', '');
INSERT INTO public._entries VALUES (43, 'chat/4c1029697ee358715d3a14a2add817c4.main', 1, 8, 1767225611035015, 'chat.turn-read', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8a187e0051ef1922fe43c49e', '6474846c89e3b1526dab775ded65a627', '6474846c89e3b1526dab775ded65a627', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"completed","detail":null,"text":"Noted.","cards":[]}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (45, 'behavior/idle', 1, 1, 1767225611036803, 'behavior.revision-changed', 1, NULL, '6474846c8a883eecff7b118e820865d6', '6474846c8a6155c20d66cb63789ee60d', '6474846c8a6155c20d66cb63789ee60d', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"behavior":"idle","revision":"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551","status":"proposed","active":null}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (46, 'behavior/idle', 1, 2, 1767225611036803, 'behavior.revision-changed', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8a8834d21beb37117d41e602', '6474846c8a6155c20d66cb63789ee60d', '6474846c8a6155c20d66cb63789ee60d', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"behavior":"idle","revision":"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551","status":"proposed","active":null}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (49, 'depot.shelf/busy', 0, 3, 1767225611039754, 'depot.note', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8b01b5528c25166a1ff39849', '6474846c8b01b5528c25166a1ff39849', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"text":"old"}', 0, '["send","",0,1,1007,0,0,0,0,{}]', '{"notes":[0,2,{"2":"="}]}
');
INSERT INTO public._entries VALUES (50, 'depot.shelf/busy', 0, 4, 1767225611039754, 'depot.note', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8b01b8a5ec188efbd080e66e', '6474846c8b01b8a5ec188efbd080e66e', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"text":"old"}', 0, '["send","",0,1,1007,0,0,0,0,{}]', '{"notes":[0,3,{"3":"="}]}
');
INSERT INTO public._entries VALUES (51, 'depot.shelf/busy', 0, 5, 1767225611039754, 'depot.note', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8b01bccaf6be1f723405095c', '6474846c8b01bccaf6be1f723405095c', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"text":"old"}', 0, '["send","",0,1,1007,0,0,0,0,{}]', '{"notes":[0,4,{"4":"="}]}
');
INSERT INTO public._entries VALUES (52, 'depot.shelf/busy', 0, 6, 1767225611039754, 'depot.note', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8b01b9668c1745a79a6a5f92', '6474846c8b01b9668c1745a79a6a5f92', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"text":"old"}', 0, '["send","",0,1,1007,0,0,0,0,{}]', '{"notes":[0,5,{"5":"="}]}
');
INSERT INTO public._entries VALUES (53, 'depot.shelf/busy', 0, 7, 1767225611039754, 'depot.note', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8b01b17771eacd0549a3e80e', '6474846c8b01b17771eacd0549a3e80e', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"text":"old"}', 0, '["send","",0,1,1007,0,0,0,0,{}]', '{"notes":[0,6,{"6":"="}]}
');
INSERT INTO public._entries VALUES (54, 'depot.shelf/busy', 0, 8, 1767225611039754, 'depot.note', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8b01b628cc45782198a6416d', '6474846c8b01b628cc45782198a6416d', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"text":"old"}', 0, '["send","",0,1,1007,0,0,0,0,{}]', '{"notes":[0,7,{"7":"="}]}
');
INSERT INTO public._entries VALUES (55, 'depot.shelf/busy', 0, 9, 1767225611039754, 'depot.note', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8b01b3df935ddd725129fb7c', '6474846c8b01b3df935ddd725129fb7c', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"text":"old"}', 0, '["send","",0,1,1007,0,0,0,0,{}]', '{"notes":[0,8,{"8":"="}]}
');
INSERT INTO public._entries VALUES (56, 'depot.shelf/busy', 0, 10, 1767225611039754, 'depot.note', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8b01b3072f1205544a5308cc', '6474846c8b01b3072f1205544a5308cc', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"text":"old"}', 0, '["send","",0,1,1007,0,0,0,0,{}]', '{"notes":[0,9,{"9":"="}]}
');
INSERT INTO public._entries VALUES (57, 'depot.shelf/a', 0, 1, 1767225611041181, 'depot.store', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8b296b0562121a45ffbc4d2b', '6474846c8b296b0562121a45ffbc4d2b', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"item":"tea"}', 0, '["ask","",0,1,1798,0,0,0,0,{"key":"first","original":null,"is_replayed":false}]', '{"counts":[0,0,{"tea":"="}]}
=');
INSERT INTO public._entries VALUES (58, 'depot.shelf/a', 1, 1, 1767225611041181, 'depot.stock', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8b99d0872fcd81b5d24bace4', '6474846c8b296b0562121a45ffbc4d2b', '6474846c8b296b0562121a45ffbc4d2b', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"count":1}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (59, 'depot.shelf/a', 0, 2, 1767225611045417, 'depot.store', 1, 'db.client/fdee430d40bd57deeac186cd9790033d.script', '6474846c8c086b33ceaba655025f7eb3', '6474846c8c086b33ceaba655025f7eb3', NULL, 'fdee430d40bd57deeac186cd9790033d', 'handled', NULL, '{"item":"tea"}', 0, '["ask","",0,1,2461,0,0,1,0,{}]', '{"counts":[0,1,{"tea":"=1"}]}
={"stored":1,"is_mended":false}');
INSERT INTO public._entries VALUES (60, 'depot.shelf/a', 1, 2, 1767225611045417, 'depot.stock', 1, 'db.client/fdee430d40bd57deeac186cd9790033d.script', '6474846c8ca29adc16febaa011af923d', '6474846c8c086b33ceaba655025f7eb3', '6474846c8c086b33ceaba655025f7eb3', 'fdee430d40bd57deeac186cd9790033d', NULL, NULL, '{"count":2}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (61, 'depot.shelf/a', 0, 3, 1767225611048949, 'depot.note', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8d3d78f0b523ab380db150bc', '6474846c8d3d78f0b523ab380db150bc', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"text":"{\"id\":\"2648ee38e07405eb215663abc1f254b8\",\"expires_at\":null}"}', 0, '["send","",0,1,1053,0,0,2,0,{}]', '{"notes":[0,0,{"0":"="}]}
');
INSERT INTO public._entries VALUES (62, 'depot.shelf/a', 0, 4, 1767225611049986, 'db.capability-requested', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8d63acf71a92a0d3ae36b56f', '6474846c8d63acf71a92a0d3ae36b56f', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"method":"plan","arguments":{}}', 0, '["ask","",0,1,1479,0,0,2,1,{"alarms":{"alarm:audit":["depot.note",1,"{\"text\":\"alarm\"}","4c1029697ee358715d3a14a2add817c4",1767229211049986,3600000000]},"delays":{"0":7200000000}}]', '');
INSERT INTO public._entries VALUES (63, 'depot.shelf/a', 1, 3, 1767225611049986, 'depot.note', 1, 'depot.shelf/a', '6474846c8dc02b30e5eeac76148b2758', '6474846c8d63acf71a92a0d3ae36b56f', '6474846c8d63acf71a92a0d3ae36b56f', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"text":"delayed"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (64, 'depot.shelf/a', 1, 4, 1767225611049986, 'db.capability-completed', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8dc028a6d450fe4aec4f217b', '6474846c8d63acf71a92a0d3ae36b56f', '6474846c8d63acf71a92a0d3ae36b56f', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"request":"6474846c8d63acf71a92a0d3ae36b56f","result":null}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (65, 'depot.shelf/a', 0, 5, 1767225611053351, 'depot.fragile', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8e3b0fa002e390f0485e2b0b', '6474846c8e3b0fa002e390f0485e2b0b', NULL, '4c1029697ee358715d3a14a2add817c4', 'abandoned', '{"delivery":"6474846c8e3b0fa002e390f0485e2b0b","alias":"depot.fragile","receiver":"depot.shelf/a","kind":"abandoned","code":"failed","reason":"depot.shelf/a failed on depot.fragile, try 1 of 1: ValueError: It broke."}', '{}', 0, '["send","",0,1,1398,0,0,4,0,{}]', '');
INSERT INTO public._entries VALUES (66, 'depot.shelf/paused', 0, 1, 1767225611053237, 'db.pause', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8e8af04fa3d715c3ca83cdb0', '6474846c8e8af04fa3d715c3ca83cdb0', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{}', NULL, NULL, '');
INSERT INTO public._entries VALUES (82, 'sensors.device/42', 1, 3, 1767225611071207, 'sensors.readings', 1, NULL, '6474846c92ee7b491dfc83524562be7f', '6474846c927f168e4744c4d98344bab6', '6474846c927f168e4744c4d98344bab6', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.001000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (67, 'db.synapse-graph/main', 0, 2, 1767225611057718, 'db.connect', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8f1d82c98f6f923c5566a427', '6474846c8f1d82c98f6f923c5566a427', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"connection_id":null,"source":"time.timer/*","synapse_alias":"time.timer-elapsed","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null}', 0, '["ask","",0,1,2141,0,0,1,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]', '{"connections":[0,1,{"4c1029697ee358715d3a14a2add817c4 time.timer/* time.timer-elapsed depot.shelf/a":"="}]}
');
INSERT INTO public._entries VALUES (68, 'db.synapse-graph/main', 1, 2, 1767225611057718, 'db.connected', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8fa36e5237176e84d977e993', '6474846c8f1d82c98f6f923c5566a427', '6474846c8f1d82c98f6f923c5566a427', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"connection_id":"time.timer/* time.timer-elapsed depot.shelf/a","source":"time.timer/*","synapse_alias":"time.timer-elapsed","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null,"warnings":[],"scope":"private"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (69, 'time.timer/4c1029697ee358715d3a14a2add817c4.tea', 0, 1, 1767225611059961, 'time.start-timer', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c8ff9e4c1d7a12e1bbcfcfe61', '6474846c8ff9e4c1d7a12e1bbcfcfe61', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"duration_seconds":5400.0,"due_at":null,"note":"timer"}', 0, '["ask","",0,1,858,0,0,0,1,{"alarms":{"alarm:due":["time.due",1,"{\"generation\":1}","4c1029697ee358715d3a14a2add817c4",1767231011059103,5399999142]}}]', '=');
INSERT INTO public._entries VALUES (70, 'time.timer/4c1029697ee358715d3a14a2add817c4.tea', 1, 1, 1767225611059961, 'time.timer-scheduled', 1, NULL, '6474846c902f99466b5f5241f323ca74', '6474846c8ff9e4c1d7a12e1bbcfcfe61', '6474846c8ff9e4c1d7a12e1bbcfcfe61', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"timer":"time.timer/4c1029697ee358715d3a14a2add817c4.tea","generation":1,"scheduled_at":"2026-01-01T00:00:11.059103Z","due_at":"2026-01-01T01:30:11.059103Z","note":"timer"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (71, 'time.timer/4c1029697ee358715d3a14a2add817c4.tea', 1, 2, 1767225611059961, 'time.timer-scheduled', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c902f97e173581a8146743741', '6474846c8ff9e4c1d7a12e1bbcfcfe61', '6474846c8ff9e4c1d7a12e1bbcfcfe61', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"timer":"time.timer/4c1029697ee358715d3a14a2add817c4.tea","generation":1,"scheduled_at":"2026-01-01T00:00:11.059103Z","due_at":"2026-01-01T01:30:11.059103Z","note":"timer"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (72, 'db.synapse-graph/main', 0, 3, 1767225611063503, 'db.connect', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c90cfa7143b967378fde3ecab', '6474846c90cfa7143b967378fde3ecab', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"connection_id":null,"source":"time.schedule/*","synapse_alias":"time.schedule-tick","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null}', 0, '["ask","",0,1,980,0,0,2,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]', '{"connections":[0,2,{"4c1029697ee358715d3a14a2add817c4 time.schedule/* time.schedule-tick depot.shelf/a":"="}]}
');
INSERT INTO public._entries VALUES (73, 'db.synapse-graph/main', 1, 3, 1767225611063503, 'db.connected', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c910cfff0a425799aa905d750', '6474846c90cfa7143b967378fde3ecab', '6474846c90cfa7143b967378fde3ecab', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"connection_id":"time.schedule/* time.schedule-tick depot.shelf/a","source":"time.schedule/*","synapse_alias":"time.schedule-tick","target":"depot.shelf/a","transform":null,"expires_at":null,"intent":null,"warnings":[],"scope":"private"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (74, 'time.schedule/4c1029697ee358715d3a14a2add817c4.daily', 0, 1, 1767225611065474, 'time.arm-schedule', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c915b024db452d8d9312e0d66', '6474846c915b024db452d8d9312e0d66', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"period_seconds":86400.0,"cron":null,"time_zone":null,"note":"tick"}', 0, '["ask","",0,1,721,0,0,0,1,{"alarms":{"alarm:due":["time.due",1,"{\"generation\":1}","4c1029697ee358715d3a14a2add817c4",1767312011064753,86399999279]}}]', '=');
INSERT INTO public._entries VALUES (75, 'time.schedule/4c1029697ee358715d3a14a2add817c4.daily', 1, 1, 1767225611065474, 'time.schedule-armed', 1, NULL, '6474846c918821515b7c709acb175a5a', '6474846c915b024db452d8d9312e0d66', '6474846c915b024db452d8d9312e0d66', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"schedule":"time.schedule/4c1029697ee358715d3a14a2add817c4.daily","generation":1,"next_due":"2026-01-02T00:00:11.064753Z"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (76, 'time.schedule/4c1029697ee358715d3a14a2add817c4.daily', 1, 2, 1767225611065474, 'time.schedule-armed', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c918821d89cdf5a865306f3f5', '6474846c915b024db452d8d9312e0d66', '6474846c915b024db452d8d9312e0d66', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"schedule":"time.schedule/4c1029697ee358715d3a14a2add817c4.daily","generation":1,"next_due":"2026-01-02T00:00:11.064753Z"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (77, 'db.synapse-graph/main', 0, 4, 1767225611067432, 'db.connect', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c91ffb6a5f0ec8e6b0b502f43', '6474846c91ffb6a5f0ec8e6b0b502f43', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"connection_id":null,"source":"sensors.device/42","synapse_alias":"sensors.readings","target":"depot.shelf/sensed","transform":null,"expires_at":null,"intent":null}', 0, '["ask","",0,1,44,0,0,3,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]}}]', '{"connections":[0,3,{"workspace sensors.device/42 sensors.readings depot.shelf/sensed":"="}]}
');
INSERT INTO public._entries VALUES (78, 'db.synapse-graph/main', 1, 4, 1767225611067432, 'db.connected', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c92028a15964a870c7c879b74', '6474846c91ffb6a5f0ec8e6b0b502f43', '6474846c91ffb6a5f0ec8e6b0b502f43', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"connection_id":"sensors.device/42 sensors.readings depot.shelf/sensed","source":"sensors.device/42","synapse_alias":"sensors.readings","target":"depot.shelf/sensed","transform":null,"expires_at":null,"intent":null,"warnings":[],"scope":"workspace"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (79, 'sensors.device/42', 0, 1, 1767225611071207, 'sensors.frames', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c927f168e4744c4d98344bab6', '6474846c927f168e4744c4d98344bab6', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"frames":["PwEAAAAqAQGbdtqoADQyO25vcnRoLjEuQVp0MjJxZ0F8YWlyPksuQTpiQ0JxfGRvb3I-Sy5BOmJLcGl81GIT","PwEAAAAqAQGbdtqoATQyO25vcnRoLjEuQVp0MjJxZ0J8YWlyPksuQTpiQ0JxfGRvb3I-Sy5BOmJLcGl8parg","PwEAAAAqAQGbdtqoAjQyO25vcnRoLjEuQVp0MjJxZ0N8YWlyPksuQTpiQ0JxfGRvb3I-Sy5BOmJLcGl8iqH_"]}', 0, '["send","",0,1,1781,0,0,0,5,{"alarms":{"alarm:silence":["sensors.check-silence",1,"{\"due_at\":\"2026-01-01T00:05:11.069000Z\"}",null,1767225911069000,299997793]}}]', '=');
INSERT INTO public._entries VALUES (80, 'sensors.device/42', 1, 1, 1767225611071207, 'sensors.online', 1, NULL, '6474846c92ee730bd857010255d44936', '6474846c927f168e4744c4d98344bab6', '6474846c927f168e4744c4d98344bab6', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"device":"42","node":"north","at":"2026-01-01T00:00:11.069426Z"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (81, 'sensors.device/42', 1, 2, 1767225611071207, 'sensors.readings', 1, NULL, '6474846c92ee7bb40426465e3e37952d', '6474846c927f168e4744c4d98344bab6', '6474846c927f168e4744c4d98344bab6', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (83, 'sensors.device/42', 1, 4, 1767225611071207, 'sensors.readings', 1, NULL, '6474846c92ee7cb65f3f563838701a14', '6474846c927f168e4744c4d98344bab6', '6474846c927f168e4744c4d98344bab6', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.002000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (84, 'sensors.device/42', 1, 5, 1767225611071207, 'sensors.presence', 1, 'sensors.registry/ids', '6474846c92ee76d1552116dd2ba4b180', '6474846c927f168e4744c4d98344bab6', '6474846c927f168e4744c4d98344bab6', NULL, NULL, NULL, '{"device":42,"silent_since":null}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (85, 'db.execution/4c1029697ee358715d3a14a2add817c4.order', 0, 1, 1767225611073228, 'db.execution.start', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c92cfa6bf4f961f6a110e50fe', '6474846c92cfa6bf4f961f6a110e50fe', NULL, '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"worker":"depot.ship","goal":"tea","policy":null,"origin":null,"notices":["waiting","finished"],"retry_of":null,"priority":0,"goal_version":1}', 0, '["ask","",0,1,2513,0,0,0,0,{"members":{"4c1029697ee358715d3a14a2add817c4":["owner","owner"]},"alarms":{"alarm:next":["db.execution.alarm",1,"{\"due_at\":\"2026-01-01T00:00:18.573228Z\"}",null,1767225618573228,7500000]}}]', '?
=');
INSERT INTO public._entries VALUES (86, 'db.execution/4c1029697ee358715d3a14a2add817c4.order', 1, 1, 1767225611073228, 'db.execution.snapshot', 1, 'db.client/4c1029697ee358715d3a14a2add817c4.script', '6474846c936cc0b938018b47b29a8b06', '6474846c92cfa6bf4f961f6a110e50fe', '6474846c92cfa6bf4f961f6a110e50fe', '4c1029697ee358715d3a14a2add817c4', NULL, NULL, '{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.order","goal":"tea","worker":"depot.ship","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"running","revision":1,"attempt_count":1,"active_attempt":1,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.070715Z","updated_at":"2026-01-01T00:00:11.070715Z"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (87, 'db.execution/4c1029697ee358715d3a14a2add817c4.order', 0, 2, 1767225611073966, 'db.execution.progress', 1, 'db.execution/4c1029697ee358715d3a14a2add817c4.order', '6474846c939ada2592e8e269d12ecbc4', '6474846c92cfa6bf4f961f6a110e50fe', NULL, NULL, 'handled', NULL, '{"operations":{"pack":"completed"}}', 0, '["post","",0,1,1,0,0,1,2,{"alarms":{"alarm:next":null}}]', '?
~0 192 4 runn196 16 1 1213 48 33 null,"other_blockers":[],"decisio448 284 3 071735 83 47 operation:pack":{"kind":"call","status":"runnin912 35 3 228950 42 51 null,"ticket":"535cc976919f.6","is_safe":false,"tri1184 67 5 "str"1255 46 1 01302 17 1 01321 35 1 51357 107 29 "2026-01-01T00:00:18.573228Z"1468 89 4 fals1560 44 0 ');
INSERT INTO public._entries VALUES (88, 'db.execution/4c1029697ee358715d3a14a2add817c4.order', 1, 2, 1767225611073966, 'db.execution.enlist', 1, 'db.execution.roster/main', '6474846c939ae88cefbfc19ee8f6cf32', '6474846c92cfa6bf4f961f6a110e50fe', '6474846c939ada2592e8e269d12ecbc4', NULL, NULL, NULL, '{"principal_id":"4c1029697ee358715d3a14a2add817c4"}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (89, 'db.execution/4c1029697ee358715d3a14a2add817c4.order', 1, 3, 1767225611073966, 'db.execution.waiting', 1, NULL, '6474846c939ae12fae3b16ec9a27d858', '6474846c92cfa6bf4f961f6a110e50fe', '6474846c939ada2592e8e269d12ecbc4', '4c1029697ee358715d3a14a2add817c4', 'unrouted', NULL, '{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.order","name":"order","state":"waiting","revision":2,"blocker":{"id":"58bfcf78257b","kind":"approval-required","text":"Ship parcel of tea?","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":[]}}', NULL, NULL, NULL);
INSERT INTO public._entries VALUES (90, 'depot.shelf/sensed', 0, 1, 1767225611074774, 'sensors.readings', 1, 'sensors.device/42', '6474846c92ee7bb40426465e3e37952d', '6474846c927f168e4744c4d98344bab6', '6474846c927f168e4744c4d98344bab6', '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}', 0, '["send",".0",2,2,3567,0,0,0,0,{}]', '{"notes":[0,0,{"0":"="}]}
=');
INSERT INTO public._entries VALUES (91, 'depot.shelf/sensed', 0, 2, 1767225611074774, 'sensors.readings', 1, 'sensors.device/42', '6474846c92ee7b491dfc83524562be7f', '6474846c927f168e4744c4d98344bab6', '6474846c927f168e4744c4d98344bab6', '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.001000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}', 0, '["send",".0",3,2,3567,0,0,0,0,{}]', '{"notes":[0,1,{"1":"="}]}
');
INSERT INTO public._entries VALUES (92, 'depot.shelf/sensed', 0, 3, 1767225611074774, 'sensors.readings', 1, 'sensors.device/42', '6474846c92ee7cb65f3f563838701a14', '6474846c927f168e4744c4d98344bab6', '6474846c927f168e4744c4d98344bab6', '4c1029697ee358715d3a14a2add817c4', 'handled', NULL, '{"device":"42","node":"north","state":"ONLINE","sensed_at":"2026-01-01T00:00:00.002000Z","readings":[{"sensor":"air","state":"OK","value":277.0,"unit":"K","token":"A","carried":true},{"sensor":"door","state":"OK","value":280.0,"unit":"K","token":"A","carried":true}]}', 0, '["send",".0",4,2,3567,0,0,0,0,{}]', '{"notes":[0,2,{"2":"="}]}
');
INSERT INTO public._entries VALUES (93, 'sensors.registry/ids', 0, 1, 1767225611074774, 'sensors.presence', 1, 'sensors.device/42', '6474846c92ee76d1552116dd2ba4b180', '6474846c927f168e4744c4d98344bab6', '6474846c927f168e4744c4d98344bab6', NULL, 'handled', NULL, '{"device":42,"silent_since":null}', 0, '["send","",5,2,3567,0,0,0,0,{}]', '{"leases":[0,0,{"42":"="}]}
=');
INSERT INTO public._entries VALUES (94, 'db.execution.roster/main', 0, 1, 1767225611075788, 'db.execution.enlist', 1, 'db.execution/4c1029697ee358715d3a14a2add817c4.order', '6474846c939ae88cefbfc19ee8f6cf32', '6474846c92cfa6bf4f961f6a110e50fe', '6474846c939ada2592e8e269d12ecbc4', NULL, 'handled', NULL, '{"principal_id":"4c1029697ee358715d3a14a2add817c4"}', 0, '["send","",2,1,1822,0,0,0,0,{}]', '{"starters":[0,0,{"db.execution/4c1029697ee358715d3a14a2add817c4.order":"="}]}
');
INSERT INTO public._format VALUES ('0007');
INSERT INTO public._hours_readings VALUES ('2026-01-01 00:00:00+00', 1, 3, '2026-01-01 00:00:00.002+00', 3, 277, 277, 831, 3, 277, 277, 831);
INSERT INTO public._hours_readings VALUES ('2026-01-01 00:00:00+00', 2, 3, '2026-01-01 00:00:00.002+00', 3, 280, 280, 840, 3, 280, 280, 840);
INSERT INTO public._items VALUES ('depot.shelf/salt', 'counts', 'salt', '1', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/rice', 'counts', 'rice', '1', 1, NULL);
INSERT INTO public._items VALUES ('db.synapse-graph/main', 'connections', '4c1029697ee358715d3a14a2add817c4 ui.button 87f3fc9bbc0891b98676', '{"connection_id":"ui.button 87f3fc9bbc0891b98676","source":"ui.button/4c1029697ee358715d3a14a2add817c4.choice","alias":"ui.button-activated","target":"chat/4c1029697ee358715d3a14a2add817c4.main","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":"Carries the clicks of an offer.","at":1767225611015552}', 1, NULL);
INSERT INTO public._items VALUES ('memory/4c1029697ee358715d3a14a2add817c4.main', 'numbers', 'f4049c0d16b3 tea', '1', 1, NULL);
INSERT INTO public._items VALUES ('memory/4c1029697ee358715d3a14a2add817c4.main', 'rows', 'f4049c0d16b3 000000000001', '{"namespace":"main","key":"tea","text":"green tea is on the top shelf","metadata":{},"payload":null,"vector":"MA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4MNjAOMA4MNjAODDYwDjAODDYwDjAOMA4wDjAOMA4MNjAOMA4wDgw2MA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4wDjAOMA4MNjAOMA4="}', 1, NULL);
INSERT INTO public._items VALUES ('memory/4c1029697ee358715d3a14a2add817c4.main', 'namespaces', 'main', '{"id":"f4049c0d16b3","model":"words","dimension":64,"number":2,"size":2,"generation":0,"removed":[],"reindexing":null,"vector_characters_max":172}', 1, NULL);
INSERT INTO public._items VALUES ('memory/4c1029697ee358715d3a14a2add817c4.main', 'numbers', 'f4049c0d16b3 van', '2', 1, NULL);
INSERT INTO public._items VALUES ('memory/4c1029697ee358715d3a14a2add817c4.main', 'rows', 'f4049c0d16b3 000000000002', '{"namespace":"main","key":"van","text":"the van needs new tyres","metadata":{},"payload":null,"vector":"Ug9SD1IPUg9SDyg3Ug9SD1IPUg9SDyg3Ug9SD1IPUg9SD1IPKDdSD1IPUg9SD1IPUg9SD1IPUg8oNyg3Ug9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg8="}', 1, NULL);
INSERT INTO public._items VALUES ('chat/4c1029697ee358715d3a14a2add817c4.main', 'messages', '1', '{"sequence":1,"role":"user","author":"owner","text":"Hello","cards":[],"turn_id":"a55a65fcdab04d15917c196731b10fb2","at":"2026-01-01T00:00:11.026217Z"}', 1, NULL);
INSERT INTO public._items VALUES ('db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', 'operations', 'step 1', '{"key":"step 1","target":"ask_model","request_digest":"a683096011db3975a1e401e33b0047d1","safe_to_repeat":true,"phase":"completed","attempt":1,"dispatches":1,"response":[{"text":"Noted.","calls":[],"is_cut":false,"response":null,"reasoning":[],"at":"2026-01-01T00:00:11.030718Z"},null],"failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:11.030719Z","end":{"serial":1,"place":1.0,"at":"2026-01-01T00:00:11.030719Z","how":"outcome","is_optional":false,"was_idle":false},"form":{"version":1},"round":1}', 1, NULL);
INSERT INTO public._items VALUES ('chat/4c1029697ee358715d3a14a2add817c4.main', 'messages', '2', '{"sequence":2,"role":"assistant","author":"ai.assistant","text":"Noted.","cards":[],"turn_id":"a55a65fcdab04d15917c196731b10fb2","at":"2026-01-01T00:00:11.031888Z"}', 1, NULL);
INSERT INTO public._items VALUES ('chat/4c1029697ee358715d3a14a2add817c4.main', 'turns', 'a55a65fcdab04d15917c196731b10fb2', '{"turn_id":"a55a65fcdab04d15917c196731b10fb2","status":"completed","detail":null,"question":1,"answer":2,"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","revision":0,"followed":[],"blocker_id":null,"actions":{}}', 1, NULL);
INSERT INTO public._items VALUES ('behavior/idle', 'texts', 'e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551', '{"source":"1 + 1","manifest":{"description":"Does nothing.","input":{},"triggers":[],"fires":{},"emits":[],"tools":{},"run_by":"builder","cpu_seconds":5.0,"memory_mib":64}}', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/busy', 'notes', '0', '"old"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/busy', 'notes', '1', '"old"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/busy', 'notes', '2', '"old"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/busy', 'notes', '3', '"old"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/busy', 'notes', '4', '"old"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/busy', 'notes', '5', '"old"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/busy', 'notes', '6', '"old"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/busy', 'notes', '7', '"old"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/busy', 'notes', '8', '"old"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/busy', 'notes', '9', '"old"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/a', 'counts', 'tea', '2', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/a', 'notes', '0', '"{\"id\":\"2648ee38e07405eb215663abc1f254b8\",\"expires_at\":null}"', 1, NULL);
INSERT INTO public._items VALUES ('db.synapse-graph/main', 'connections', '4c1029697ee358715d3a14a2add817c4 time.timer/* time.timer-elapsed depot.shelf/a', '{"connection_id":"time.timer/* time.timer-elapsed depot.shelf/a","source":"time.timer/*","alias":"time.timer-elapsed","target":"depot.shelf/a","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":null,"at":1767225611055577}', 1, NULL);
INSERT INTO public._items VALUES ('db.synapse-graph/main', 'connections', '4c1029697ee358715d3a14a2add817c4 time.schedule/* time.schedule-tick depot.shelf/a', '{"connection_id":"time.schedule/* time.schedule-tick depot.shelf/a","source":"time.schedule/*","alias":"time.schedule-tick","target":"depot.shelf/a","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":null,"at":1767225611062523}', 1, NULL);
INSERT INTO public._items VALUES ('db.synapse-graph/main', 'connections', 'workspace sensors.device/42 sensors.readings depot.shelf/sensed', '{"connection_id":"sensors.device/42 sensors.readings depot.shelf/sensed","source":"sensors.device/42","alias":"sensors.readings","target":"depot.shelf/sensed","transform":null,"expires_at":null,"author":"4c1029697ee358715d3a14a2add817c4","intent":null,"at":1767225611067388}', 1, NULL);
INSERT INTO public._items VALUES ('db.execution/4c1029697ee358715d3a14a2add817c4.order', 'operations', 'pack', '{"key":"pack","target":"pack","request_digest":"f319984d13d981562561ae976a85d961","safe_to_repeat":false,"phase":"completed","attempt":1,"dispatches":1,"response":"parcel of tea","failure":null,"hint":null,"resolution":null,"resolved_by":null,"summary":null,"updated_at":"2026-01-01T00:00:11.073966Z","end":{"serial":1,"place":1.0,"at":"2026-01-01T00:00:11.073966Z","how":"outcome","is_optional":false,"was_idle":false},"form":null,"round":1}', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/sensed', 'notes', '0', '"277 280"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/sensed', 'notes', '1', '"277 280"', 1, NULL);
INSERT INTO public._items VALUES ('depot.shelf/sensed', 'notes', '2', '"277 280"', 1, NULL);
INSERT INTO public._items VALUES ('sensors.registry/ids', 'leases', '42', '{"is_assigned":false,"identity":null,"is_heard":true,"expires_at":null}', 1, NULL);
INSERT INTO public._items VALUES ('db.execution.roster/main', 'starters', 'db.execution/4c1029697ee358715d3a14a2add817c4.order', '"4c1029697ee358715d3a14a2add817c4"', 1, NULL);
INSERT INTO public._labels_readings VALUES (1, 1, '1 fcc5cfb72b79f585139ed5a2', 'air', 'K', true, 'north', 'OK', 'A');
INSERT INTO public._labels_readings VALUES (2, 1, '1 da677683d450db234e965ce9', 'door', 'K', true, 'north', 'OK', 'A');
INSERT INTO public._lead VALUES (1, '', 0, 0);
INSERT INTO public._marks VALUES ('9790033dce655885c95f197468a1', 'depot.clerk/fdee430d40bd57deeac186cd9790033d.told', 1, 0, 1767225600004734);
INSERT INTO public._marks VALUES ('9790033dce655885c95f197468a1', 'depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying', 2, 1, 1767225600008939);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'ui.chart/4c1029697ee358715d3a14a2add817c4.sales', 1, 0, 1767225611013672);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'ui.button/4c1029697ee358715d3a14a2add817c4.choice', 2, 1, 1767225611015552);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'memory/4c1029697ee358715d3a14a2add817c4.main', 4, 3, 1767225611023322);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'chat/4c1029697ee358715d3a14a2add817c4.main', 6, 5, 1767225611035016);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'behavior/idle', 7, 6, 1767225611036879);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'depot.shelf/busy', 17, 7, 1767225611038748);
INSERT INTO public._marks VALUES ('9790033d4682b5afdc8d19b2869d', 'depot.shelf/a', 1, 0, 1767225611044434);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'depot.shelf/a', 21, 20, 1767225611051954);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'depot.shelf/paused', 24, 21, 1767225611054248);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'time.timer/4c1029697ee358715d3a14a2add817c4.tea', 26, 25, 1767225611060830);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'time.schedule/4c1029697ee358715d3a14a2add817c4.daily', 28, 27, 1767225611065987);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'db.synapse-graph/main', 29, 28, 1767225611067433);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'sensors.device/42', 30, 29, 1767225611069427);
INSERT INTO public._marks VALUES ('add817c4e44c8a4c0b01fd6bd5bf', 'db.execution/4c1029697ee358715d3a14a2add817c4.order', 31, 30, 1767225611073229);
INSERT INTO public._module_views VALUES (0, 'sensors.device', 'readings', '
        SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value"
        FROM _sources AS s CROSS JOIN _rows_readings AS r CROSS JOIN _labels_readings AS l
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND r._source = s.id AND l._id = r._label', '
        SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value"
        FROM _sources AS s CROSS JOIN _rows_readings AS r CROSS JOIN _labels_readings AS l
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND r._source = s.id AND l._id = r._label');
INSERT INTO public._module_views VALUES (1, 'sensors.device', 'latest_readings', '
        SELECT "device", "sensor", "sensed_at", "value", "unit", "carried", "node", "state", "token", "neuron", "sequence", "sent_value" FROM (
            SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value",
                row_number() OVER (PARTITION BY s.name, s.neuron, l."sensor" ORDER BY r._time DESC, r._number DESC) AS _place
            FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _rows_readings AS r
            WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND l._source = s.id
                AND r._source = l._source AND r._time = (SELECT _time FROM _rows_readings WHERE _source = l._source AND _label + 0 = l._id
        AND _time <= (
            SELECT _last_time FROM _hours_readings WHERE _label = l._id ORDER BY _hour DESC LIMIT 1)
        ORDER BY _time DESC LIMIT 1) AND r._label + 0 = l._id
        ) AS candidates WHERE _place = 1', '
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
INSERT INTO public._module_views VALUES (2, 'sensors.device', 'hourly_readings', '
        SELECT s.name AS "device", l."sensor", l."unit", l."token", h._hour AS "hour", s.neuron,
            CAST(min(h."value_min") AS double precision) AS "value_min", CAST(max(h."value_max") AS double precision) AS "value_max", CAST(sum(h."value_sum") / nullif(CAST(sum(h."value_count") AS double precision), 0) AS double precision) AS "value_mean", CAST(min(h."sent_value_min") AS double precision) AS "sent_value_min", CAST(max(h."sent_value_max") AS double precision) AS "sent_value_max", CAST(sum(h."sent_value_sum") / nullif(CAST(sum(h."sent_value_count") AS double precision), 0) AS double precision) AS "sent_value_mean", CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _hours_readings AS h
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, l."sensor", l."unit", l."token", h._hour', '
        SELECT s.name AS "device", l."sensor", l."unit", l."token", h._hour AS "hour", s.neuron,
            CAST(min(h."value_min") AS double precision) AS "value_min", CAST(max(h."value_max") AS double precision) AS "value_max", CAST(sum(h."value_sum") / nullif(CAST(sum(h."value_count") AS double precision), 0) AS double precision) AS "value_mean", CAST(min(h."sent_value_min") AS double precision) AS "sent_value_min", CAST(max(h."sent_value_max") AS double precision) AS "sent_value_max", CAST(sum(h."sent_value_sum") / nullif(CAST(sum(h."sent_value_count") AS double precision), 0) AS double precision) AS "sent_value_mean", CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _hours_readings AS h
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, l."sensor", l."unit", l."token", h._hour');
INSERT INTO public._module_views VALUES (3, 'execution', 'executions', '
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN ''workspace'' ELSE ''private'' END AS scope, (state ->> ''$.snapshot.worker'') AS worker, (state ->> ''$.snapshot.state'') AS state, (state ->> ''$.snapshot.blocker.kind'') AS blocker, (state ->> ''$.snapshot.blocker.id'') AS blocker_id, (state ->> ''$.snapshot.blocker.text'') AS blocker_text, CAST((state ->> ''$.snapshot.revision'') AS bigint) AS revision, CAST((state ->> ''$.snapshot.attempt_count'') AS bigint) AS attempts, (state ->> ''$.snapshot.cancel_requested'') AS cancel_requested, nullif((state -> ''$.snapshot.goal''), ''null'') AS goal, nullif((state -> ''$.snapshot.result''), ''null'') AS result, (state ->> ''$.snapshot.failure.code'') AS failure, (state ->> ''$.snapshot.failure.reason'') AS reason, (state ->> ''$.snapshot.origin'') AS origin, (state ->> ''$.snapshot.retry_of'') AS retry_of, (state ->> ''$.snapshot.actor'') AS actor, (state ->> ''$.snapshot.username'') AS username, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.started_at'')) AS started_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.updated_at'')) AS updated_at, strftime(''%Y-%m-%dT%H:%M:%fZ'', (state ->> ''$.snapshot.policy.deadline'')) AS deadline, (state ->> ''$.snapshot.status'') AS status
        FROM neurons WHERE type = ''db.execution'' AND (state ->> ''$.snapshot.state'') IS NOT NULL', '
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN ''workspace'' ELSE ''private'' END AS scope, (state #>> ''{snapshot,worker}'') AS worker, (state #>> ''{snapshot,state}'') AS state, (state #>> ''{snapshot,blocker,kind}'') AS blocker, (state #>> ''{snapshot,blocker,id}'') AS blocker_id, (state #>> ''{snapshot,blocker,text}'') AS blocker_text, CAST((state #>> ''{snapshot,revision}'') AS bigint) AS revision, CAST((state #>> ''{snapshot,attempt_count}'') AS bigint) AS attempts, CAST((state #>> ''{snapshot,cancel_requested}'') AS boolean) AS cancel_requested, nullif((state #> ''{snapshot,goal}''), ''null'') AS goal, nullif((state #> ''{snapshot,result}''), ''null'') AS result, (state #>> ''{snapshot,failure,code}'') AS failure, (state #>> ''{snapshot,failure,reason}'') AS reason, (state #>> ''{snapshot,origin}'') AS origin, (state #>> ''{snapshot,retry_of}'') AS retry_of, (state #>> ''{snapshot,actor}'') AS actor, (state #>> ''{snapshot,username}'') AS username, CAST((state #>> ''{snapshot,started_at}'') AS timestamptz) AS started_at, CAST((state #>> ''{snapshot,updated_at}'') AS timestamptz) AS updated_at, CAST((state #>> ''{snapshot,policy,deadline}'') AS timestamptz) AS deadline, (state #>> ''{snapshot,status}'') AS status
        FROM neurons WHERE type = ''db.execution'' AND (state #>> ''{snapshot,state}'') IS NOT NULL');
INSERT INTO public._module_views VALUES (4, 'execution', 'operations', '
        SELECT neuron AS execution, ((value ->> ''$.key'')) AS key, (value ->> ''$.target'') AS target, (value ->> ''$.phase'') AS phase, (value ->> ''$.safe_to_repeat'') AS safe_to_repeat, CAST((value ->> ''$.attempt'') AS bigint) AS attempt, CAST((value ->> ''$.dispatches'') AS bigint) AS dispatches, nullif((value -> ''$.response''), ''null'') AS response, nullif((value -> ''$.hint''), ''null'') AS hint, (value ->> ''$.failure.reason'') AS error, (value ->> ''$.resolution'') AS resolution, (value ->> ''$.resolved_by'') AS resolved_by, (value ->> ''$.summary'') AS summary, strftime(''%Y-%m-%dT%H:%M:%fZ'', (value ->> ''$.updated_at'')) AS updated_at, coalesce(CAST((value ->> ''$.round'') AS bigint), 1) AS round
        FROM items
        WHERE collection IN (''operations'', ''past'')
            AND substr(neuron, 1, 13) = ''db.execution/''', '
        SELECT neuron AS execution, ((value #>> ''{key}'')) COLLATE "C" AS key, (value #>> ''{target}'') AS target, (value #>> ''{phase}'') AS phase, CAST((value #>> ''{safe_to_repeat}'') AS boolean) AS safe_to_repeat, CAST((value #>> ''{attempt}'') AS bigint) AS attempt, CAST((value #>> ''{dispatches}'') AS bigint) AS dispatches, nullif((value #> ''{response}''), ''null'') AS response, nullif((value #> ''{hint}''), ''null'') AS hint, (value #>> ''{failure,reason}'') AS error, (value #>> ''{resolution}'') AS resolution, (value #>> ''{resolved_by}'') AS resolved_by, (value #>> ''{summary}'') AS summary, CAST((value #>> ''{updated_at}'') AS timestamptz) AS updated_at, coalesce(CAST((value #>> ''{round}'') AS bigint), 1) AS round
        FROM items
        WHERE collection IN (''operations'', ''past'')
            AND substr(neuron, 1, 13) = ''db.execution/''');
INSERT INTO public._module_views VALUES (5, 'sensors', 'bad_frames', '
        select name as device, bad.key as cause, cast(bad.value as bigint) as frames
        from neurons cross join json_each(state, ''$.bad_frames'') as bad where neurons.type = ''sensors.device''
    ', '
        select name as device, bad.key as cause, cast(bad.value as bigint) as frames
        from neurons cross join jsonb_each_text(state -> ''bad_frames'') as bad where neurons.type = ''sensors.device''
    ');
INSERT INTO public._module_views VALUES (6, 'sensors', 'brain_device_tags', '
        select name as device, tags.key as tag, json_quote(tags.value) ->> ''$'' as value
        from neurons cross join json_each(state, ''$.tags'') as tags where neurons.type = ''sensors.device''
    ', '
        select name as device, tags.key as tag, tags.value as value
        from neurons cross join jsonb_each_text(state -> ''tags'') as tags where neurons.type = ''sensors.device''
    ');
INSERT INTO public._module_views VALUES (7, 'sensors', 'devices', '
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
    ', '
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
INSERT INTO public._module_views VALUES (8, 'memory', 'memories', '
    SELECT neuron, value ->> ''namespace'' AS namespace, value ->> ''key'' AS key, value ->> ''text'' AS text,
        value -> ''metadata'' AS metadata
    FROM items WHERE substr(neuron, 1, 7) = ''memory/'' AND collection = ''rows''', '
    SELECT neuron, value ->> ''namespace'' AS namespace, value ->> ''key'' AS key, value ->> ''text'' AS text,
        value -> ''metadata'' AS metadata
    FROM items WHERE substr(neuron, 1, 7) = ''memory/'' AND collection = ''rows''');
INSERT INTO public._neurons VALUES ('depot.clerk/fdee430d40bd57deeac186cd9790033d.told', 'depot.clerk', 3, '{"heard":[]}', 1, NULL, 1, 1767225600007648, 2, 3, 119, 91, 'paused', NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('depot.shelf/salt', 'depot.shelf', 1, '{"stored":1,"is_mended":false}', 1, '{"counts": [0, 1, "DurableMap[str, ...]"]}', 1, 1767225600011462, 1, 1, 109, 11, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('depot.clerk/fdee430d40bd57deeac186cd9790033d.retrying', 'depot.clerk', 2, NULL, 1, NULL, 0, 1767225600010696, 0, 1, 0, 15, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('depot.shelf/rice', 'depot.shelf', 1, '{"stored":1,"is_mended":false}', 1, '{"counts": [0, 1, "DurableMap[str, ...]"]}', 2, 1767225610006463, 2, 1, 136, 11, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('ui.chart/4c1029697ee358715d3a14a2add817c4.sales', 'ui.chart', 1, '{"revision":1,"is_copy":false,"arriving":"","title":"","kind":"line","points":[{"series":"","label":"May","value":3.0}],"units":{},"shown_series":[]}', 1, NULL, 1, 1767225611015145, 1, 1, 71, 74, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('ui.button/4c1029697ee358715d3a14a2add817c4.choice', 'ui.button', 2, '{"revision":1,"is_copy":false,"arriving":"","offer_id":"go","text":"","buttons":[{"button_id":"yes","label":"Yes","action":"agreed","expires_at":null}],"repeatable":false,"activated":null,"activated_by":null,"activated_at":null,"connection_id":"ui.button 87f3fc9bbc0891b98676"}', 1, NULL, 1, 1767225611018595, 2, 3, 579, 402, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('memory/4c1029697ee358715d3a14a2add817c4.main', 'memory', 2, NULL, 1, '{"namespaces": [0, 1, "DurableMap[str, ...]"], "numbers": [0, 2, "DurableMap[str, ...]"], "rows": [0, 2, "DurableMap[str, ...]"]}', 2, 1767225611024868, 2, 2, 257, 64, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('chat/4c1029697ee358715d3a14a2add817c4.main', 'chat', 4, '{"responder":null,"last_sequence":2,"running":null,"queued":[],"waiting":[],"watched":[]}', 1, '{"messages": [0, 2, "DurableMap[int, ...]"], "turns": [0, 1, "DurableMap[str, ...]"]}', 4, 1767225611035015, 4, 8, 2124, 1445, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('db.synapse-graph/main', 'db.synapse-graph', 4, NULL, 1, '{"connections": [0, 4, "DurableMap[str, ...]"]}', 4, 1767225611067432, 4, 4, 1546, 1000, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2', 'db.execution', 4, '{"snapshot":{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","goal":{"chat":"chat/4c1029697ee358715d3a14a2add817c4.main","turn_id":"a55a65fcdab04d15917c196731b10fb2","text":"Hello","history":[],"at":"2026-01-01T00:00:11.026217Z"},"worker":"ai.assistant","policy":{"maximum_attempts":16,"retry_delay":0.2,"deadline":null},"state":"succeeded","revision":4,"attempt_count":1,"active_attempt":null,"blocker":null,"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":{"text":"Noted.","cards":[]},"failure":null,"evidence":[{"source":"db.execution/4c1029697ee358715d3a14a2add817c4.chat-a55a65fcdab04d15917c196731b10fb2","synapse_id":"6474846c890c3b42534097cabaf3897a"}],"retry_of":null,"origin":"chat/4c1029697ee358715d3a14a2add817c4.main","actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.027134Z","updated_at":"2026-01-01T00:00:11.030723Z"},"goal_version":1,"result_version":1,"notices":["waiting","terminal"],"open":{},"began_at":null,"has_streamed":true,"ends":1,"history_bytes":128,"patches":{},"mark":"535cc976919f.4","is_elsewhere":false,"errors":0,"halt":null,"stop":null,"failed_from":null,"has_undone":false,"alarm_at":"2026-01-31T00:00:11.030723Z","queue":"none","priority":0,"signals":{},"restored_to":null,"reviewed":[],"is_enlisted":false,"watchers":[],"cancels":{},"withdrawn":{}}', 1, '{"operations": [0, 1, "DurableMap[str, ...]"]}', 4, 1767225611031888, 4, 3, 1531, 1360, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('behavior/idle', 'behavior', 1, '{"revisions":{"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551":{"revision":"e6f977df0fe2137c3360ea2f0439059dff2f20c70c04bf659e1339680484f551","status":"proposed","proposed_by":"owner","proposed_at":"2026-01-01T00:00:11.036182Z","decided_by":null,"decided_at":null}},"active":null,"manifest":null,"wiring":null,"earlier":[]}', 1, '{"texts": [0, 1, "DurableMap[str, ...]"]}', 1, 1767225611036803, 1, 2, 355, 262, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('depot.shelf/busy', 'depot.shelf', 1, '{"stored":0,"is_mended":false}', 1, '{"notes": [0, 10, "DurableList[...]"]}', 10, 1767225611039754, 10, 0, 711, 0, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('depot.shelf/a', 'depot.shelf', 5, '{"stored":2,"is_mended":false}', 1, '{"counts": [0, 1, "DurableMap[str, ...]"], "notes": [0, 1, "DurableList[...]"]}', 5, 1767225611053351, 5, 4, 609, 100, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('depot.shelf/paused', 'depot.shelf', 2, NULL, 1, NULL, 0, 1767225611053237, 1, 0, 2, 0, 'paused', NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('time.timer/4c1029697ee358715d3a14a2add817c4.tea', 'time.timer', 1, '{"status":"scheduled","generation":1,"scheduled_at":"2026-01-01T00:00:11.059103Z","due_at":"2026-01-01T01:30:11.059103Z","note":"timer"}', 1, NULL, 1, 1767225611059961, 1, 2, 207, 346, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('time.schedule/4c1029697ee358715d3a14a2add817c4.daily', 'time.schedule', 1, '{"status":"armed","generation":1,"rhythm":{"period_seconds":86400.0,"cron":null,"time_zone":null,"note":"tick"},"next_due":"2026-01-02T00:00:11.064753Z"}', 1, NULL, 1, 1767225611065474, 1, 2, 221, 246, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('sensors.device/42', 'sensors.device', 1, '{"node":"north","status":"online","is_heard":true,"good_frames":3,"bad_frames":{},"heard_ms":1767225611069,"session_ts":1767225600000,"is_masked":false,"masking_step":null,"highest_ts":-1,"recent":"vm48rciaFkEadIw3PtsKc2ea","tid":1,"template":[1767225600002,true,"north","1",null,null,null,[["air","K","A",2770000,null,1767225600002],["door","K","A",2800000,null,1767225600002]]],"own_tags":{},"tags":{},"seen":null}', 1, NULL, 1, 1767225611071207, 1, 5, 438, 892, NULL, NULL, NULL, 6);
INSERT INTO public._neurons VALUES ('db.execution/4c1029697ee358715d3a14a2add817c4.order', 'db.execution', 2, '{"snapshot":{"execution_id":"db.execution/4c1029697ee358715d3a14a2add817c4.order","goal":"tea","worker":"depot.ship","policy":{"maximum_attempts":8,"retry_delay":1.0,"deadline":null},"state":"waiting","revision":2,"attempt_count":1,"active_attempt":1,"blocker":{"id":"58bfcf78257b","kind":"approval-required","text":"Ship parcel of tea?","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":[]},"other_blockers":[],"decisions":0,"status":null,"round":1,"uncertain":[],"cancel_requested":false,"result":null,"failure":null,"evidence":[],"retry_of":null,"origin":null,"actor":"4c1029697ee358715d3a14a2add817c4","username":"owner","started_at":"2026-01-01T00:00:11.070715Z","updated_at":"2026-01-01T00:00:11.073965Z"},"goal_version":1,"result_version":0,"notices":["waiting","finished"],"open":{"wait:approval-required 6b647de4d2f54d05042eed27d5b28ff8 1":{"kind":"question","status":"waiting","since":"2026-01-01T00:00:11.073966Z","due_at":null,"seconds":null,"blocker":{"id":"58bfcf78257b","kind":"approval-required","text":"Ship parcel of tea?","party":"starter","due_at":null,"expires_at":null,"dependency":null,"signals":[]},"ticket":null,"is_safe":true,"tries":0,"value":null,"is_optional":false,"is_claimed":true,"returns":null}},"began_at":null,"has_streamed":true,"ends":1,"history_bytes":13,"patches":{},"mark":"535cc976919f.7","is_elsewhere":false,"errors":0,"halt":null,"stop":null,"failed_from":null,"has_undone":false,"alarm_at":null,"queue":"none","priority":0,"signals":{},"restored_to":null,"reviewed":[],"is_enlisted":true,"watchers":[],"cancels":{},"withdrawn":{}}', 1, '{"operations": [0, 1, "DurableMap[str, ...]"]}', 2, 1767225611073966, 2, 3, 781, 909, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('depot.shelf/sensed', 'depot.shelf', 1, '{"stored":0,"is_mended":false}', 1, '{"notes": [0, 3, "DurableList[...]"]}', 3, 1767225611074774, 3, 0, 972, 0, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('sensors.registry/ids', 'sensors.registry', 1, '{"searched_ranges":"","next_id":0,"next_place":0,"places_start":0,"places_stop":0,"released":[]}', 1, '{"leases": [0, 1, "DurableMap[int, ...]"]}', 1, 1767225611074774, 1, 0, 93, 0, NULL, NULL, NULL, 0);
INSERT INTO public._neurons VALUES ('db.execution.roster/main', 'db.execution.roster', 1, NULL, 1, '{"starters": [0, 1, "DurableMap[str, ...]"]}', 1, 1767225611075788, 1, 0, 161, 0, NULL, NULL, NULL, 0);
INSERT INTO public._principals VALUES ('4c1029697ee358715d3a14a2add817c4', 'owner', 'owner', 'owner');
INSERT INTO public._principals VALUES ('fdee430d40bd57deeac186cd9790033d', 'ada', 'ada', 'admin');
INSERT INTO public._privacy VALUES ('db.synapse-graph', 0);
INSERT INTO public._privacy VALUES ('db.client', 1);
INSERT INTO public._privacy VALUES ('db.workspace', 0);
INSERT INTO public._privacy VALUES ('db.execution', 1);
INSERT INTO public._privacy VALUES ('db.execution.roster', 0);
INSERT INTO public._privacy VALUES ('db.execution.worker', 1);
INSERT INTO public._privacy VALUES ('sensors.publisher', 0);
INSERT INTO public._privacy VALUES ('sensors.device', 0);
INSERT INTO public._privacy VALUES ('sensors.registry', 0);
INSERT INTO public._privacy VALUES ('sensors.transport', 0);
INSERT INTO public._privacy VALUES ('time.schedule', 1);
INSERT INTO public._privacy VALUES ('time.timer', 1);
INSERT INTO public._privacy VALUES ('ui.button', 1);
INSERT INTO public._privacy VALUES ('ui.chart', 1);
INSERT INTO public._privacy VALUES ('ui.diagram', 1);
INSERT INTO public._privacy VALUES ('ui.surface', 1);
INSERT INTO public._privacy VALUES ('db.webhook.endpoint', 0);
INSERT INTO public._privacy VALUES ('db.webhook', 0);
INSERT INTO public._privacy VALUES ('depot.shelf', 0);
INSERT INTO public._privacy VALUES ('depot.clerk', 1);
INSERT INTO public._privacy VALUES ('depot.ship', 1);
INSERT INTO public._privacy VALUES ('ai.model', 1);
INSERT INTO public._privacy VALUES ('ai.assistant', 1);
INSERT INTO public._privacy VALUES ('behavior', 0);
INSERT INTO public._privacy VALUES ('behavior.runner', 1);
INSERT INTO public._privacy VALUES ('behavior.script', 1);
INSERT INTO public._privacy VALUES ('chat', 1);
INSERT INTO public._privacy VALUES ('memory', 1);
INSERT INTO public._protected VALUES ('2648ee38e07405eb215663abc1f254b8', '4c1029697ee358715d3a14a2add817c4', 'bfce9126.uE/U2+tF40bH8dFM/1DIsiPYW1uUS6j1gVfq0yl6aA5nnwxM', NULL, 4096);
INSERT INTO public._receipts VALUES ('depot.shelf/a', '4c1029697ee358715d3a14a2add817c4', 'first', '331e85bfdd14dd44cfc0426f084d2763e2587050262afb76770538b1062774f5', '6474846c8b296b0562121a45ffbc4d2b', '["handled", "depot.stock", "{\"count\":1}", 1]', 1767225611039384);
INSERT INTO public._rows_readings VALUES (1, 1, 1, 2, '2026-01-01 00:00:00+00', 277, 277);
INSERT INTO public._rows_readings VALUES (1, 2, 2, 2, '2026-01-01 00:00:00+00', 280, 280);
INSERT INTO public._rows_readings VALUES (1, 3, 1, 3, '2026-01-01 00:00:00.001+00', 277, 277);
INSERT INTO public._rows_readings VALUES (1, 4, 2, 3, '2026-01-01 00:00:00.001+00', 280, 280);
INSERT INTO public._rows_readings VALUES (1, 5, 1, 4, '2026-01-01 00:00:00.002+00', 277, 277);
INSERT INTO public._rows_readings VALUES (1, 6, 2, 4, '2026-01-01 00:00:00.002+00', 280, 280);
INSERT INTO public._segments VALUES ('readings', 1767225600000000, 1, 6, 672, 1, 2, 6, 1767225611071207, '2026-01-01 00:00:00+00', '2026-01-01 00:00:00.002+00');
INSERT INTO public._sources VALUES (1, 'readings', 'sensors.device/42', '42');
INSERT INTO public._tables VALUES ('readings', 'sensors.device', '{"name": "readings", "columns": [["sensor", "text", true, false, false], ["value", "real", false, true, false], ["unit", "text", true, true, false], ["carried", "boolean", true, false, false], ["node", "text", true, false, false], ["state", "text", true, false, false], ["token", "text", true, false, false], ["sent_value", "real", false, true, true]], "time": "sensed_at", "order": ["device", "sensor", "sensed_at", "value", "unit", "carried", "node", "state", "token", "neuron", "sequence", "sent_value"], "name_column": "device", "indexes": [], "latest": ["sensor"], "hourly": ["sensor", "unit", "token"], "inherits_retention": true}', NULL);
INSERT INTO public._tokens VALUES ('aa89db04a595f78cd7ce32ac2e67b269d7a4b8c39a420d5e1c3ec94d2852b924', '4c1029697ee358715d3a14a2add817c4', 1767225600000001, '2900f2eb875c5680e8017a9f2a483207', 'token', 'local', 1, NULL);
INSERT INTO public._tokens VALUES ('5e665c2529d23459848b46a03b9232de3c057d2a8635a613d4557f58d311f352', 'fdee430d40bd57deeac186cd9790033d', 1767225600003097, 'ec3ce30d2ade19affe0e13e7bd1ea5dc', 'token', 'local', 1, NULL);
INSERT INTO public._traffic VALUES ('depot.shelf/busy', 'db.client/4c1029697ee358715d3a14a2add817c4.script', 'depot.note', '', 'handled', 490896, 2, 1767225611039754, 1767225611039754);
INSERT INTO public._trimmed VALUES ('depot.shelf/busy', 0, 'depot.note', 2, 143);
INSERT INTO public._views VALUES ('neurons', 0, '
            SELECT id AS neuron, type, CAST(substr(id, length(type) + 2) AS text) AS name,
                CAST(state AS jsonb) AS state, turns, (timestamptz ''epoch'' + updated_at * interval ''1 microsecond'') AS updated_at, version, halted, reason
            FROM _neurons WHERE turns > 0 OR halted IS NOT NULL');
INSERT INTO public._views VALUES ('incoming', 1, '
            SELECT neuron, sequence, (timestamptz ''epoch'' + "at" * interval ''1 microsecond'') AS "at", alias, peer AS source, synapse_id, correlation_id, causation_id, actor,
        (SELECT username FROM _principals WHERE _principals.id = actor) AS username,
                outcome, CAST(error AS jsonb) ->> ''reason'' AS error, CAST(body AS jsonb) AS body, position,
                CAST(duration AS double precision) / 1000 AS duration_ms
            FROM _entries WHERE direction = 0');
INSERT INTO public._views VALUES ('outgoing', 2, '
            SELECT neuron, sequence, (timestamptz ''epoch'' + "at" * interval ''1 microsecond'') AS "at", alias, peer AS target, synapse_id, correlation_id, causation_id, actor,
        (SELECT username FROM _principals WHERE _principals.id = actor) AS username,
                outcome IS NOT NULL AS unrouted, CAST(body AS jsonb) AS body, position
            FROM _entries WHERE direction = 1');
INSERT INTO public._views VALUES ('_all_traffic', 3, '
            SELECT peer, neuron, alias, CASE WHEN alias = ''db.capability-requested'' THEN CAST(body AS jsonb) ->> ''method'' ELSE '''' END AS method, outcome, 1 AS entries,
                "at" AS first_at, "at" AS last_at, position
            FROM _entries WHERE direction = 0
            UNION ALL
            SELECT peer, neuron, alias, method, outcome, entries, first_at, last_at, 0 FROM _traffic');
INSERT INTO public._views VALUES ('traffic', 4, '
            SELECT peer AS source, neuron AS target, alias, nullif(method, '''') AS method, outcome, entries,
                (timestamptz ''epoch'' + first_at * interval ''1 microsecond'') AS first_at, (timestamptz ''epoch'' + last_at * interval ''1 microsecond'') AS last_at, position
            FROM _all_traffic');
INSERT INTO public._views VALUES ('neuron_types', 5, 'SELECT type, owner, CAST(contract AS jsonb) AS contract FROM _declared_types');
INSERT INTO public._views VALUES ('items', 6, 'SELECT neuron, collection, key, CAST(value AS jsonb) AS value FROM _items');
INSERT INTO public._views VALUES ('_all_waiting', 7, '
            SELECT id, source, target, alias, synapse_id, correlation_id, tries, crashes, last_error, body, coalesce(retry_at, ready_at) AS due_at FROM _deliveries
            UNION ALL
            SELECT id, source, target, alias, synapse_id, correlation_id, tries, crashes, last_error, body, ready_at FROM _delayed WHERE kind != ''alarm''');
INSERT INTO public._views VALUES ('outbox', 8, 'SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, CAST(body AS jsonb) AS body, (timestamptz ''epoch'' + due_at * interval ''1 microsecond'') AS due_at FROM _all_waiting');
INSERT INTO public._views VALUES ('alarms', 9, '
            SELECT target AS neuron, substr(sender, 7) AS name, (timestamptz ''epoch'' + ready_at * interval ''1 microsecond'') AS due_at, alias,
                CAST(body AS jsonb) AS body
            FROM _delayed WHERE kind = ''alarm''');
INSERT INTO public._views VALUES ('_all_dead', 10, 'SELECT id, source, target, alias, synapse_id, correlation_id, tries, crashes, last_error, body, retry_at, (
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
INSERT INTO public._views VALUES ('dead_letters', 11, 'SELECT id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, CAST(body AS jsonb) AS body, (timestamptz ''epoch'' + retry_at * interval ''1 microsecond'') AS "at", told, traceback FROM _all_dead');
INSERT INTO public._views VALUES ('brain_identity', 12, '
            SELECT CAST(value AS text) AS id,
                (SELECT (timestamptz ''epoch'' + value * interval ''1 microsecond'') FROM _counters WHERE name = ''created_at'') AS created_at
            FROM _counters WHERE name = ''identity''');
INSERT INTO public._views VALUES ('restores', 13, '
            SELECT "at" AS generation, (timestamptz ''epoch'' + "at" * interval ''1 microsecond'') AS "at", (timestamptz ''epoch'' + backup_at * interval ''1 microsecond'') AS backup_at FROM _restores');
INSERT INTO public._views VALUES ('_all_connections', 14, '
            SELECT CAST(value AS jsonb) ->> ''connection_id'' AS connection_id, CAST(value AS jsonb) ->> ''source'' AS source,
                CAST(value AS jsonb) ->> ''alias'' AS alias, CAST(value AS jsonb) ->> ''target'' AS target,
                CAST(value AS jsonb) ->> ''transform'' AS transform,
                CAST(CAST(value AS jsonb) ->> ''expires_at'' AS bigint) AS expires_at,
                CAST(value AS jsonb) ->> ''author'' AS author, CAST(value AS jsonb) ->> ''intent'' AS intent, NULL AS module
            FROM _items WHERE neuron = ''db.synapse-graph/main''
            UNION ALL
            SELECT connection_id, source, alias, target, transform, NULL, NULL, NULL, module
            FROM _declared_connections');
INSERT INTO public._views VALUES ('connections', 15, '
            SELECT connection_id, source, alias, target, transform, (timestamptz ''epoch'' + expires_at * interval ''1 microsecond'') AS expires_at, author, intent,
                module
            FROM _all_connections WHERE coalesce((timestamptz ''epoch'' + expires_at * interval ''1 microsecond'') > now(), 1 = 1)');
INSERT INTO public._views VALUES ('readings', 16, '
        SELECT s.name AS "device", l."sensor" AS "sensor", r._time AS "sensed_at", r."value" AS "value", l."unit" AS "unit", l."carried" AS "carried", l."node" AS "node", l."state" AS "state", l."token" AS "token", s.neuron AS "neuron", r._sequence AS "sequence", r."sent_value" AS "sent_value"
        FROM _sources AS s CROSS JOIN _rows_readings AS r CROSS JOIN _labels_readings AS l
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND r._source = s.id AND l._id = r._label');
INSERT INTO public._views VALUES ('latest_readings', 17, '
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
INSERT INTO public._views VALUES ('hourly_readings', 18, '
        SELECT s.name AS "device", l."sensor", l."unit", l."token", h._hour AS "hour", s.neuron,
            CAST(min(h."value_min") AS double precision) AS "value_min", CAST(max(h."value_max") AS double precision) AS "value_max", CAST(sum(h."value_sum") / nullif(CAST(sum(h."value_count") AS double precision), 0) AS double precision) AS "value_mean", CAST(min(h."sent_value_min") AS double precision) AS "sent_value_min", CAST(max(h."sent_value_max") AS double precision) AS "sent_value_max", CAST(sum(h."sent_value_sum") / nullif(CAST(sum(h."sent_value_count") AS double precision), 0) AS double precision) AS "sent_value_mean", CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_readings AS l CROSS JOIN _hours_readings AS h
        WHERE s.table_name = ''readings'' AND s.neuron IS NOT NULL AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, l."sensor", l."unit", l."token", h._hour');
INSERT INTO public._views VALUES ('executions', 19, '
        SELECT neuron AS execution, substr(name, CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN 11 ELSE 34 END) AS name,
            CASE WHEN substr(name, 1, 10) = ''workspace.'' THEN ''workspace'' ELSE ''private'' END AS scope, (state #>> ''{snapshot,worker}'') AS worker, (state #>> ''{snapshot,state}'') AS state, (state #>> ''{snapshot,blocker,kind}'') AS blocker, (state #>> ''{snapshot,blocker,id}'') AS blocker_id, (state #>> ''{snapshot,blocker,text}'') AS blocker_text, CAST((state #>> ''{snapshot,revision}'') AS bigint) AS revision, CAST((state #>> ''{snapshot,attempt_count}'') AS bigint) AS attempts, CAST((state #>> ''{snapshot,cancel_requested}'') AS boolean) AS cancel_requested, nullif((state #> ''{snapshot,goal}''), ''null'') AS goal, nullif((state #> ''{snapshot,result}''), ''null'') AS result, (state #>> ''{snapshot,failure,code}'') AS failure, (state #>> ''{snapshot,failure,reason}'') AS reason, (state #>> ''{snapshot,origin}'') AS origin, (state #>> ''{snapshot,retry_of}'') AS retry_of, (state #>> ''{snapshot,actor}'') AS actor, (state #>> ''{snapshot,username}'') AS username, CAST((state #>> ''{snapshot,started_at}'') AS timestamptz) AS started_at, CAST((state #>> ''{snapshot,updated_at}'') AS timestamptz) AS updated_at, CAST((state #>> ''{snapshot,policy,deadline}'') AS timestamptz) AS deadline, (state #>> ''{snapshot,status}'') AS status
        FROM neurons WHERE type = ''db.execution'' AND (state #>> ''{snapshot,state}'') IS NOT NULL');
INSERT INTO public._views VALUES ('operations', 20, '
        SELECT neuron AS execution, ((value #>> ''{key}'')) COLLATE "C" AS key, (value #>> ''{target}'') AS target, (value #>> ''{phase}'') AS phase, CAST((value #>> ''{safe_to_repeat}'') AS boolean) AS safe_to_repeat, CAST((value #>> ''{attempt}'') AS bigint) AS attempt, CAST((value #>> ''{dispatches}'') AS bigint) AS dispatches, nullif((value #> ''{response}''), ''null'') AS response, nullif((value #> ''{hint}''), ''null'') AS hint, (value #>> ''{failure,reason}'') AS error, (value #>> ''{resolution}'') AS resolution, (value #>> ''{resolved_by}'') AS resolved_by, (value #>> ''{summary}'') AS summary, CAST((value #>> ''{updated_at}'') AS timestamptz) AS updated_at, coalesce(CAST((value #>> ''{round}'') AS bigint), 1) AS round
        FROM items
        WHERE collection IN (''operations'', ''past'')
            AND substr(neuron, 1, 13) = ''db.execution/''');
INSERT INTO public._views VALUES ('bad_frames', 21, '
        select name as device, bad.key as cause, cast(bad.value as bigint) as frames
        from neurons cross join jsonb_each_text(state -> ''bad_frames'') as bad where neurons.type = ''sensors.device''
    ');
INSERT INTO public._views VALUES ('brain_device_tags', 22, '
        select name as device, tags.key as tag, tags.value as value
        from neurons cross join jsonb_each_text(state -> ''tags'') as tags where neurons.type = ''sensors.device''
    ');
INSERT INTO public._views VALUES ('devices', 23, '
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
INSERT INTO public._views VALUES ('memories', 24, '
    SELECT neuron, value ->> ''namespace'' AS namespace, value ->> ''key'' AS key, value ->> ''text'' AS text,
        value -> ''metadata'' AS metadata
    FROM items WHERE substr(neuron, 1, 7) = ''memory/'' AND collection = ''rows''');
SELECT pg_catalog.setval('public._dead_serial_seq', 1, true);
SELECT pg_catalog.setval('public._delayed_serial_seq', 10, true);
SELECT pg_catalog.setval('public._deliveries_serial_seq', 38, true);
SELECT pg_catalog.setval('public._entries_position_seq', 94, true);
SELECT pg_catalog.setval('public._labels_readings__id_seq', 2, true);
SELECT pg_catalog.setval('public._sources_id_seq', 1, true);
ALTER TABLE ONLY public._calls
    ADD CONSTRAINT _calls_pkey PRIMARY KEY (neuron, turn, place);
ALTER TABLE ONLY public._catch_ups
    ADD CONSTRAINT _catch_ups_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public._counters
    ADD CONSTRAINT _counters_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public._dead
    ADD CONSTRAINT _dead_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public._declared_connections
    ADD CONSTRAINT _declared_connections_pkey PRIMARY KEY (connection_id);
ALTER TABLE ONLY public._declared_types
    ADD CONSTRAINT _declared_types_pkey PRIMARY KEY (type);
ALTER TABLE ONLY public._delayed
    ADD CONSTRAINT _delayed_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public._deliveries
    ADD CONSTRAINT _deliveries_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public._entries
    ADD CONSTRAINT _entries_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public._erasures
    ADD CONSTRAINT _erasures_pkey PRIMARY KEY (neuron);
ALTER TABLE ONLY public._format
    ADD CONSTRAINT _format_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public._gateways
    ADD CONSTRAINT _gateways_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public._held
    ADD CONSTRAINT _held_pkey PRIMARY KEY (neuron, sender);
ALTER TABLE ONLY public._hours_readings
    ADD CONSTRAINT _hours_readings_pkey PRIMARY KEY (_hour, _label);
ALTER TABLE ONLY public._indexed
    ADD CONSTRAINT _indexed_pkey PRIMARY KEY (neuron, field);
ALTER TABLE ONLY public._indexes
    ADD CONSTRAINT _indexes_pkey PRIMARY KEY (type);
ALTER TABLE ONLY public._items
    ADD CONSTRAINT _items_pkey PRIMARY KEY (neuron, collection, key);
ALTER TABLE ONLY public._labels_readings
    ADD CONSTRAINT _labels_readings_pkey PRIMARY KEY (_id);
ALTER TABLE ONLY public._lead
    ADD CONSTRAINT _lead_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public._marks
    ADD CONSTRAINT _marks_pkey PRIMARY KEY (sender, target);
ALTER TABLE ONLY public._module_views
    ADD CONSTRAINT _module_views_pkey PRIMARY KEY (place);
ALTER TABLE ONLY public._neurons
    ADD CONSTRAINT _neurons_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public._passwords
    ADD CONSTRAINT _passwords_pkey PRIMARY KEY (principal);
ALTER TABLE ONLY public._paths
    ADD CONSTRAINT _paths_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public._principals
    ADD CONSTRAINT _principals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public._privacy
    ADD CONSTRAINT _privacy_pkey PRIMARY KEY (type);
ALTER TABLE ONLY public._protected
    ADD CONSTRAINT _protected_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public._receipts
    ADD CONSTRAINT _receipts_pkey PRIMARY KEY (target, actor, key);
ALTER TABLE ONLY public._restores
    ADD CONSTRAINT _restores_pkey PRIMARY KEY (at);
ALTER TABLE ONLY public._segments
    ADD CONSTRAINT _segments_pkey PRIMARY KEY (table_name, period, source);
ALTER TABLE ONLY public._sign_ins
    ADD CONSTRAINT _sign_ins_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public._sources
    ADD CONSTRAINT _sources_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public._tables
    ADD CONSTRAINT _tables_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public._tokens
    ADD CONSTRAINT _tokens_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public._traffic
    ADD CONSTRAINT _traffic_pkey PRIMARY KEY (neuron, peer, alias, method, outcome, hour);
ALTER TABLE ONLY public._trimmed
    ADD CONSTRAINT _trimmed_pkey PRIMARY KEY (neuron, direction, alias);
ALTER TABLE ONLY public._views
    ADD CONSTRAINT _views_pkey PRIMARY KEY (name);
CREATE UNIQUE INDEX _by_digest_readings ON public._labels_readings USING btree (_digest);
CREATE INDEX _by_label_readings ON public._hours_readings USING btree (_label, _hour);
CREATE INDEX _by_source_readings ON public._labels_readings USING btree (_source);
CREATE INDEX _by_time_readings ON public._rows_readings USING btree (_source, _time);
CREATE INDEX calls_by_request ON public._calls USING btree (request_id);
CREATE INDEX dead_by_age ON public._dead USING btree (retry_at);
CREATE INDEX dead_by_id ON public._dead USING btree (id);
CREATE INDEX dead_by_target ON public._dead USING btree (target);
CREATE INDEX delayed_by_flow ON public._delayed USING btree (correlation_id);
CREATE INDEX delayed_by_time ON public._delayed USING btree (ready_at);
CREATE INDEX deliveries_held ON public._deliveries USING btree (retry_at) WHERE (retry_at IS NOT NULL);
CREATE INDEX deliveries_in_order ON public._deliveries USING btree (target, serial);
CREATE INDEX due_alarms ON public._deliveries USING btree (target, sender) WHERE (kind = 'alarm'::text);
CREATE INDEX entries_by_flow ON public._entries USING btree (correlation_id);
CREATE INDEX erasures_by_age ON public._erasures USING btree (at);
CREATE INDEX failing_pairs ON public._deliveries USING btree (target, sender) WHERE (COALESCE(retry_at, (0)::bigint) > 0);
CREATE INDEX halted_neurons ON public._neurons USING btree (id) WHERE (halted IS NOT NULL);
CREATE INDEX neurons_by_value ON public._indexed USING btree (field, value, neuron);
CREATE UNIQUE INDEX one_entry_per_place ON public._entries USING btree (neuron, direction, sequence);
CREATE UNIQUE INDEX one_principal_per_username ON public._principals USING btree (folded_username);
CREATE INDEX protected_by_expiry ON public._protected USING btree (expires_at);
CREATE INDEX protected_by_principal ON public._protected USING btree (principal, size);
CREATE INDEX receipts_by_age ON public._receipts USING btree (at);
CREATE INDEX segments_by_source ON public._segments USING btree (source);
CREATE INDEX set_alarms ON public._delayed USING btree (target, sender) WHERE (kind = 'alarm'::text);
CREATE UNIQUE INDEX sources_by_name ON public._sources USING btree (table_name, name);
CREATE UNIQUE INDEX sources_by_neuron ON public._sources USING btree (neuron, table_name);
