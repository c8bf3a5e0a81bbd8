openapi: 3.1.0
info:
  title: keelwatch
  version: "1"
  description: Incidents, acknowledgements, silences and source health. Within version 1, fields and values may be added and none is changed.
security: [{token: []}, {}]
paths:
  /api/v1/incidents:
    get:
      operationId: listIncidents
      summary: Open incidents by severity, unattended ones first, then the latest to close
      parameters:
        - {name: state, in: query, schema: {enum: [open, closed, all], default: open}}
        - {name: min_severity, in: query, schema: {$ref: "#/components/schemas/Severity"}}
        - {name: cluster, in: query, schema: {type: string}}
        - {name: namespace, in: query, description: Of the cause or of anything affected, schema: {type: string}}
        - {name: topic, in: query, description: A glob for any signature in the chain, schema: {type: string}}
        - {name: search, in: query, description: "Words that must all be in its id, title, signatures, objects or evidence", schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, default: 500}}
      responses:
        "200": {description: The incidents that match, content: {application/json: {schema: {$ref: "#/components/schemas/Listing"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/incidents/{id}:
    get:
      operationId: getIncident
      summary: One incident, with its timeline and deliveries
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {description: The incident, content: {application/json: {schema: {$ref: "#/components/schemas/Detail"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/incidents/{id}/acknowledge:
    post:
      operationId: acknowledge
      summary: Say that someone is working on it, until it escalates
      description: The first acknowledgement stands, so the result may name someone else.
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [by]
              additionalProperties: false
              properties:
                by: {$ref: "#/components/schemas/Name"}
                escalation: {type: [integer, "null"], description: "As the person saw it; if it has risen since, the answer is 409"}
      responses:
        "200": {$ref: "#/components/responses/IncidentReceipt"}
        "202": {$ref: "#/components/responses/IncidentReceipt"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/silences:
    get:
      operationId: listSilences
      summary: The silences in force
      responses:
        "200": {description: The silences, content: {application/json: {schema: {$ref: "#/components/schemas/Silences"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: silence
      summary: Begin a silence
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Give one of `seconds` and `until`.
              required: [by, matchers]
              additionalProperties: false
              properties:
                by: {$ref: "#/components/schemas/Name"}
                matchers: {$ref: "#/components/schemas/Matchers"}
                seconds: {type: [integer, "null"], minimum: 1}
                until: {type: [string, "null"], format: date-time}
                comment: {type: string, maxLength: 1000}
      responses:
        "200": {$ref: "#/components/responses/SilenceReceipt"}
        "202": {$ref: "#/components/responses/SilenceReceipt"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/silences/{id}/end:
    post:
      operationId: endSilence
      summary: End a silence before it expires
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [by]
              additionalProperties: false
              properties: {by: {$ref: "#/components/schemas/Name"}}
      responses:
        "200": {$ref: "#/components/responses/SilenceReceipt"}
        "202": {$ref: "#/components/responses/SilenceReceipt"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/sources:
    get:
      operationId: listSources
      summary: When each cluster's API source and node agents were last heard
      responses:
        "200": {description: One report for each cluster, content: {application/json: {schema: {$ref: "#/components/schemas/Sources"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/events:
    get:
      operationId: streamEvents
      summary: Changes, as server-sent events
      description: >-
        `x-events` gives each event's data. On `reset`, fetch again what you show. It begins every stream, follows
        `trouble`, and stands for more than 100 changes at once. Changes that come close together give one event.
      x-events:
        reset: {type: object}
        incident: {$ref: "#/components/schemas/Summary"}
        forgotten: {type: object, required: [id], properties: {id: {type: string}}}
        silences: {$ref: "#/components/schemas/Silences"}
        sources: {$ref: "#/components/schemas/Sources"}
        trouble: {$ref: "#/components/schemas/Problem"}
      responses:
        "200": {description: "The stream, with a comment after 15 quiet seconds", content: {text/event-stream: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/openapi.json:
    get:
      operationId: describe
      summary: This description
      security: []
      responses:
        "200": {description: OpenAPI 3.1, content: {application/json: {schema: {type: object, additionalProperties: true}}}}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "`console.token`, if it is set"}
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
  responses:
    Problem:
      description: >-
        400 a mistake in the request, 401 no valid token, 403 from another site, 404 no such id, 408 a body that did
        not arrive, 409 the incident is over or has escalated, 413 a body over 16 KiB, 415 a body not declared as JSON,
        421 an unknown Host, 429 too many streams, 503 the bus does not answer.
      content: {application/json: {schema: {$ref: "#/components/schemas/Problem"}}}
    IncidentReceipt:
      description: With 202, `applied` is false. The command is stored, and takes effect once a notifier runs.
      content:
        application/json:
          schema:
            type: object
            required: [applied, result]
            properties: {applied: {type: boolean}, result: {$ref: "#/components/schemas/Summary"}}
    SilenceReceipt:
      description: With 202, `applied` is false. The command is stored, and takes effect once a notifier runs.
      content:
        application/json:
          schema:
            type: object
            required: [applied, result]
            properties: {applied: {type: boolean}, result: {$ref: "#/components/schemas/Silence"}}
  schemas:
    Problem: {type: object, required: [error], properties: {error: {type: string}}}
    Time: {type: string, format: date-time}
    Name: {type: string, minLength: 1, maxLength: 100, description: "A person's name, as alerts show it"}
    Strings: {type: array, items: {type: string}}
    Labels: {type: object, additionalProperties: {type: string}}
    Severity: {enum: [info, warning, critical]}
    Change: {enum: [opened, updated, resolved, reopened, merged]}
    Object:
      type: object
      required: [kind, name]
      properties: {kind: {type: string}, namespace: {type: string}, name: {type: string}}
    Acknowledgement:
      type: [object, "null"]
      required: [by, at]
      properties: {by: {type: string}, at: {$ref: "#/components/schemas/Time"}}
    Listing:
      type: object
      required: [incidents, total, open, clusters, shadow]
      properties:
        incidents: {type: array, items: {$ref: "#/components/schemas/Summary"}}
        total: {type: integer, description: "How many match, before the limit"}
        open: {type: integer, description: "How many are open, whatever the filter"}
        clusters: {$ref: "#/components/schemas/Strings"}
        shadow: {type: boolean, description: "Shadow mode is on, so no alert is sent"}
    Summary:
      type: object
      required: [id, open, change, at, since, cluster, severity, escalation, title, signature, object, namespaces, affected_total, acknowledged, silenced_until, undelivered]
      properties:
        id: {type: string}
        open: {type: boolean}
        change: {$ref: "#/components/schemas/Change"}
        at: {$ref: "#/components/schemas/Time"}
        since: {$ref: "#/components/schemas/Time"}
        cluster: {type: string}
        severity: {$ref: "#/components/schemas/Severity"}
        escalation: {type: integer}
        title: {type: string}
        signature: {type: string}
        object: {$ref: "#/components/schemas/Object"}
        namespaces: {$ref: "#/components/schemas/Strings"}
        affected_total: {type: integer}
        acknowledged: {$ref: "#/components/schemas/Acknowledgement"}
        silenced_until: {type: [string, "null"], format: date-time}
        undelivered: {type: boolean, description: "A message about it was given up, or waits after a failed call"}
    Detail:
      type: object
      required: [incident, acknowledged, silence, steps, timeline, deliveries, omitted]
      properties:
        incident: {$ref: "#/components/schemas/Incident"}
        acknowledged: {$ref: "#/components/schemas/Acknowledgement"}
        silence: {anyOf: [{$ref: "#/components/schemas/Silence"}, {type: "null"}]}
        steps:
          type: array
          description: The lines of the advice
          items: {type: object, required: [text, command], properties: {text: {type: string}, command: {type: boolean}}}
        timeline: {type: array, items: {$ref: "#/components/schemas/Moment"}}
        deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
        omitted: {type: integer, description: How many entries of the two lists made room for later ones}
    Incident:
      type: object
      description: As in webhooks and the incidents topic.
      required: [id, revision, change, at, since, cluster, severity, escalation, title, advice, cause, chain, affected, affected_total, namespaces]
      properties:
        id: {type: string}
        revision: {type: integer}
        change: {$ref: "#/components/schemas/Change"}
        at: {$ref: "#/components/schemas/Time"}
        since: {$ref: "#/components/schemas/Time"}
        cluster: {type: string}
        severity: {$ref: "#/components/schemas/Severity"}
        escalation: {type: integer}
        title: {type: string}
        advice: {type: string}
        cause:
          type: object
          required: [signature, object, evidence]
          properties:
            signature: {type: string}
            object: {$ref: "#/components/schemas/Object"}
            evidence:
              type: array
              description: The decisive message first
              items:
                type: object
                required: [at, source, object, text]
                properties:
                  at: {$ref: "#/components/schemas/Time"}
                  source: {enum: [event, status, log, journal]}
                  object: {$ref: "#/components/schemas/Object"}
                  text: {type: string}
        chain:
          type: array
          description: From the cause to the outermost symptom
          items:
            type: object
            required: [signature, summary, since]
            properties:
              signature: {type: string}
              summary: {type: string}
              since: {$ref: "#/components/schemas/Time"}
              inferred: {type: boolean}
        affected:
          type: array
          items:
            type: object
            required: [kind, name, labels]
            properties:
              kind: {type: string}
              namespace: {type: string}
              name: {type: string}
              labels: {$ref: "#/components/schemas/Labels"}
              pods: {type: object, required: [failing, desired], properties: {failing: {type: integer}, desired: {type: integer}}}
        affected_total: {type: integer}
        namespaces: {$ref: "#/components/schemas/Strings"}
        namespace_labels: {type: object, additionalProperties: {$ref: "#/components/schemas/Labels"}}
        rollout:
          type: object
          required: [at, workload, container, old_image, new_image]
          properties:
            at: {$ref: "#/components/schemas/Time"}
            workload: {$ref: "#/components/schemas/Object"}
            container: {type: string}
            old_image: {type: string}
            new_image: {type: string}
        resolution: {enum: [recovered, removed, muted]}
        merged_into: {type: string}
    Moment:
      type: object
      description: A `change` has `change` to `title`. The others have `by`, and `silenced` also `until` and `comment`.
      required: [at, kind]
      properties:
        at: {$ref: "#/components/schemas/Time"}
        kind: {enum: [change, acknowledged, silenced, silence_ended]}
        change: {$ref: "#/components/schemas/Change"}
        severity: {$ref: "#/components/schemas/Severity"}
        escalation: {type: integer}
        signature: {type: string}
        title: {type: string}
        by: {type: string}
        until: {$ref: "#/components/schemas/Time"}
        comment: {type: string}
    Delivery:
      type: object
      required: [at, receiver, team, message, status, detail, times]
      properties:
        at: {$ref: "#/components/schemas/Time"}
        receiver: {type: string}
        team: {type: [string, "null"], description: The namespace whose own subscription this concerns}
        message: {enum: [first, inherited, escalated, cause_changed, reopened, changed, resolved, merged, reminder, acknowledged, silenced, refreshed, null]}
        status: {enum: [delivered, digested, waiting, attempt_failed, failed, not_sent]}
        detail:
          type: [string, "null"]
          description: >-
            The receiver's error or, for `not_sent`, one of not_subscribed, not_news, never_announced, already_closed,
            silenced, older_than_first_start, over_before_it_could_page and shadow.
        times: {type: integer, description: "How many times in a row; `at` is the latest"}
    Matchers:
      type: object
      description: At least one. All that are set must agree, and values other than `incidents` are globs.
      additionalProperties: false
      properties:
        incidents: {$ref: "#/components/schemas/Strings"}
        topics: {$ref: "#/components/schemas/Strings"}
        clusters: {$ref: "#/components/schemas/Strings"}
        namespaces: {$ref: "#/components/schemas/Strings"}
        labels: {$ref: "#/components/schemas/Labels"}
        namespace_labels: {$ref: "#/components/schemas/Labels"}
    Silence:
      type: object
      required: [id, by, until, comment, matchers]
      properties:
        id: {type: string}
        by: {type: string}
        until: {$ref: "#/components/schemas/Time"}
        comment: {type: string}
        matchers: {$ref: "#/components/schemas/Matchers"}
    Silences:
      type: object
      required: [silences]
      properties: {silences: {type: array, items: {$ref: "#/components/schemas/Silence"}}}
    Sources:
      type: object
      required: [clusters]
      properties:
        clusters:
          type: array
          items:
            type: object
            required: [cluster, reported_at, stale, api, agents, agents_total, agents_silent]
            properties:
              cluster: {type: string}
              reported_at: {$ref: "#/components/schemas/Time"}
              stale: {type: boolean, description: "No report for 80 s, so the rest proves nothing about now"}
              api:
                type: [object, "null"]
                description: Null for a cluster that has only ever had agents
                required: [last_heard, silent]
                properties: {last_heard: {$ref: "#/components/schemas/Time"}, silent: {type: boolean}}
              agents:
                type: array
                description: "At most 100, silent ones first"
                items:
                  type: object
                  required: [node, last_heard, silent]
                  properties: {node: {type: string}, last_heard: {$ref: "#/components/schemas/Time"}, silent: {type: boolean}}
              agents_total: {type: integer}
              agents_silent: {type: integer}
