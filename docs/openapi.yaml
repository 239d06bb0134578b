openapi: 3.1.0
info:
  title: Kith
  version: "1"
  description: >
    Verdicts, their reasons and their changes. An id that is unknown, erased or opted out gets the same 404.
    Percent-encode ids in paths. Browsers rewrite the ids `.` and `..`, so a query parameter of the same name
    may stand in for an id of a profile: `/v1/profiles/-?id=..`. Answers may gain fields.
security: [{ token: [] }, {}]
paths:
  /v1/profiles/{id}:
    get:
      summary: A profile's attributes and verdicts, with their reasons
      parameters: [$ref: "#/components/parameters/id"]
      responses:
        "200": { description: Any replica answers, content: { application/json: { schema: { $ref: "#/components/schemas/Profile" } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/profiles/{id}/circle:
    get:
      summary: A profile's friends, their groups and ties, and the pairs that its partner bridges
      parameters: [$ref: "#/components/parameters/id"]
      responses:
        "200": { description: "Up to 5,000 friends, 20,000 ties and 2,000 bridges", content: { application/json: { schema: { $ref: "#/components/schemas/Circle" } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pairs/{a}/{b}:
    get:
      summary: The common neighbours of any two profiles, and the dispersion of a tie
      parameters:
        - { name: a, in: path, required: true, description: The ego, schema: { type: string } }
        - { name: b, in: path, required: true, schema: { type: string } }
      responses:
        "200": { description: Exact as of the last step, content: { application/json: { schema: { $ref: "#/components/schemas/Pair" } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/households/{id}:
    get:
      summary: The members of the household with this id
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": { description: From shard 0, content: { application/json: { schema: { $ref: "#/components/schemas/Household" } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/changes:
    get:
      summary: The latest 50,000 committed changes of all shards, the newest first
      description: "With `Accept: text/event-stream`, the same as /v1/changes/stream."
      parameters:
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/cause"
        - $ref: "#/components/parameters/subject"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": { description: A cursor holds on every replica, content: { application/json: { schema: { $ref: "#/components/schemas/Changes" } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/changes/stream:
    get:
      summary: Changes as they are committed, as server-sent events
      description: >
        Each event's `data` is a Change, and its `id` a cursor. Past a burst of 2,000, a stream carries 100 changes a
        second, and an event named `skipped` counts the rest, as `{"changes":N}`. To have every change once, read the topic.
      parameters:
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/cause"
        - $ref: "#/components/parameters/subject"
        - { name: Last-Event-ID, in: header, description: First sends what came after this, schema: { type: string } }
      responses:
        "200": { description: Until either side closes it, content: { text/event-stream: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/status:
    get:
      summary: This replica's phase, size, lag and staleness, and its partner model
      responses:
        "200": { description: In every phase, content: { application/json: { schema: { $ref: "#/components/schemas/Status" } } } }
        default: { $ref: "#/components/responses/Error" }
  /healthz:
    get:
      summary: Whether the loop still turns
      security: []
      responses: { "200": { description: Alive }, "503": { description: Stuck }}
  /readyz:
    get:
      summary: Whether recovery is done, or waits for shard 0 or for history
      security: []
      responses: { "200": { description: Ready }, "503": { description: Not ready }}
  /metrics:
    get:
      summary: Prometheus metrics
      security: []
      responses: { "200": { description: In the text format }}
components:
  securitySchemes:
    token: { type: http, scheme: bearer, description: The service's KITH_HTTP_TOKEN. On loopback it may have none. }
  parameters:
    id: { name: id, in: path, required: true, schema: { type: string } }
    subject: { name: id, in: query, description: Only this profile's changes, schema: { type: string } }
    limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
    cursor: { name: cursor, in: query, description: The last page's `next`, schema: { type: string } }
    kind: { name: kind, in: query, explode: false, schema: { type: array, items: { $ref: "#/components/schemas/Kind" } } }
    cause: { name: cause, in: query, explode: false, schema: { type: array, items: { $ref: "#/components/schemas/Cause" } } }
  responses:
    Error:
      description: >
        400 for a wrong parameter, 401 without the token, 403 for a foreign Host or Origin on loopback, 404,
        421 if only another shard can answer, and 503 while this replica is not live or is too busy.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  schemas:
    Count: { type: integer, minimum: 0 }
    Probability: { type: number, minimum: 0, maximum: 1 }
    Time: { type: string, format: date-time }
    Kind:
      enum: [partner_found, partner_changed, partner_lost, relationship_declared, relationship_at_risk, household_joined, household_left, pattern_changed, closest_changed]
    Cause: { enum: [graph, declared, backfill, model] }
    RelationshipStatus: { enum: [unknown, single, in_relationship, engaged, married] }
    Error:
      type: object
      required: [error]
      properties:
        error: { type: string }
        shard: { $ref: "#/components/schemas/Count", description: With 421 }
    Profile:
      type: object
      required: [id, attributes, friends, shard, elsewhere]
      properties:
        id: { type: string }
        attributes: { type: object, additionalProperties: { type: string } }
        created_at: { $ref: "#/components/schemas/Time" }
        friends: { $ref: "#/components/schemas/Count" }
        shard: { $ref: "#/components/schemas/Count", description: The one that judges its partner and its pattern }
        partner: { $ref: "#/components/schemas/PartnerVerdict" }
        closest:
          type: array
          description: The best friends who may be named, in order
          maxItems: 5
          items:
            type: object
            required: [id, share]
            properties:
              id: { type: string }
              share: { type: number, minimum: 0, maximum: 1, description: "Of the ranking. It is no probability of a partner" }
        household: { $ref: "#/components/schemas/HouseholdVerdict" }
        pattern: { $ref: "#/components/schemas/PatternVerdict" }
        elsewhere:
          type: object
          description: The shard to ask for each verdict that this replica does not keep
          additionalProperties: { $ref: "#/components/schemas/Count" }
    PartnerVerdict:
      type: object
      required: [ego, candidate, verdict, reason, model]
      properties:
        ego: { type: string }
        candidate: { type: string, description: Empty if the verdict names nobody }
        probability: { $ref: "#/components/schemas/Probability", description: Absent from a prediction until a model is calibrated on this network }
        verdict: { enum: [unsure, closest, partner, declared, too_large] }
        model: { type: string, description: The name of the model in use }
        status: { $ref: "#/components/schemas/RelationshipStatus" }
        reason: { type: string }
        runner_up: { type: string }
        lead: { type: number }
        groups_bridged: { type: array, items: { $ref: "#/components/schemas/Count" } }
        watch: { type: object, description: With --publish-at-risk }
    HouseholdVerdict:
      type: object
      required: [id, household, probability, housemates, evidence, declared]
      properties:
        id: { type: string }
        household: { type: string }
        probability: { $ref: "#/components/schemas/Probability" }
        housemates: { type: array, maxItems: 20, items: { type: string } }
        evidence:
          type: array
          items: { type: object, properties: { feature: { type: string }, weight: { type: number, description: In log odds } } }
        declared: { type: boolean }
    PatternVerdict:
      type: object
      required: [id, pattern, friends, ties_among_friends, isolated_friends]
      properties:
        id: { type: string }
        pattern: { enum: [none, complete, star, strongly_linked, dense, strong_ego_neighbours, linked_neighbours, less_cohesive_star, powerful_ego] }
        friends: { $ref: "#/components/schemas/Count" }
        ties_among_friends: { $ref: "#/components/schemas/Count" }
        isolated_friends: { $ref: "#/components/schemas/Count" }
        groups: { $ref: "#/components/schemas/Count" }
        cluster: { type: string, description: With a model from `kith discover` }
        weight: { $ref: "#/components/schemas/Count" }
    Circle:
      type: object
      required: [id, total, friends, ties, bridges]
      properties:
        id: { type: string }
        total: { $ref: "#/components/schemas/Count", description: "Its friends, with those who are not shown" }
        friends:
          type: array
          description: The most dispersed first. Those who have opted out are left out.
          items:
            type: object
            required: [id]
            properties:
              id: { type: string }
              group: { $ref: "#/components/schemas/Count", description: "A Louvain community of the circle without the partner, from 0 for the largest" }
              embeddedness: { $ref: "#/components/schemas/Count" }
              dispersion: { $ref: "#/components/schemas/Count" }
        ties: { $ref: "#/components/schemas/Pairs" }
        partner: { $ref: "#/components/schemas/Count", description: "The place in `friends` of whoever the partner verdict names, be it `closest`" }
        bridges: { $ref: "#/components/schemas/Pairs" }
    Pairs:
      type: object
      properties:
        total: { $ref: "#/components/schemas/Count" }
        ends: { type: array, description: "Places in `friends`, two for each pair", items: { $ref: "#/components/schemas/Count" } }
    Pair:
      type: object
      required: [a, b, common_neighbours, tied]
      properties:
        a: { type: string }
        b: { type: string }
        common_neighbours: { $ref: "#/components/schemas/Count" }
        tied: { type: boolean }
        dispersion: { $ref: "#/components/schemas/Count", description: "In a's circle. Absent unless they are tied, or if `a` is too large" }
    Household:
      type: object
      required: [household, size, members]
      properties:
        household: { type: string }
        size: { $ref: "#/components/schemas/Count" }
        members: { type: array, items: { $ref: "#/components/schemas/HouseholdVerdict" } }
        next: { type: string }
    Changes:
      type: object
      required: [changes]
      properties:
        changes: { type: array, items: { $ref: "#/components/schemas/Change" } }
        next: { type: string }
    Change:
      type: object
      required: [time, id, kind, before, after, cause, reason]
      properties:
        time: { $ref: "#/components/schemas/Time" }
        id: { type: string }
        kind: { $ref: "#/components/schemas/Kind" }
        before: { type: string }
        after: { type: string }
        cause: { $ref: "#/components/schemas/Cause" }
        probability: { $ref: "#/components/schemas/Probability" }
        reason: { type: string }
        status_before: { $ref: "#/components/schemas/RelationshipStatus" }
        status_after: { $ref: "#/components/schemas/RelationshipStatus" }
        circle: { type: object, description: "With `pattern_changed`: its `trend`, and the numbers that `moved`" }
    Status:
      type: object
      required: [version, shard, shards, phase, ready]
      properties:
        version: { type: string }
        shard: { $ref: "#/components/schemas/Count" }
        shards: { $ref: "#/components/schemas/Count" }
        phase: { enum: [restoring, recovering, waiting, catching_up, live] }
        ready: { type: boolean }
        now: { $ref: "#/components/schemas/Time", description: The greatest event time }
        profiles: { $ref: "#/components/schemas/Count" }
        friendships: { $ref: "#/components/schemas/Count" }
        events: { $ref: "#/components/schemas/Count" }
        rejections: { $ref: "#/components/schemas/Count" }
        lag: { $ref: "#/components/schemas/Count" }
        staleness_seconds: { type: number }
        model: { $ref: "#/components/schemas/Model" }
    Model:
      type: object
      description: The partner model in use, and how this shard's verdicts have fared against later declarations
      required: [name, fitted_on, calibrated, scorecard]
      properties:
        name: { type: string }
        fitted_on: { type: string }
        calibrated: { type: boolean, description: "Whether it gives probabilities, and so partners" }
        partnered_share: { $ref: "#/components/schemas/Probability", description: The share of people with a partner that it rests on }
        share_assumed: { type: boolean, description: Whether too few declare `single` to measure that }
        precision_at_1: { $ref: "#/components/schemas/Probability", description: "This and the next two are absent until a declaration has tested them" }
        verdict_precision: { $ref: "#/components/schemas/Probability" }
        calibration_error: { $ref: "#/components/schemas/Probability" }
        scorecard:
          type: object
          properties:
            partners_declared: { $ref: "#/components/schemas/Count" }
            ranked_first: { $ref: "#/components/schemas/Count" }
            verdicts_tested: { $ref: "#/components/schemas/Count" }
            verdicts_right: { $ref: "#/components/schemas/Count" }
            bands:
              type: array
              description: Ten of equal width, by the probability that each declaration met
              items:
                type: object
                properties:
                  declarations: { $ref: "#/components/schemas/Count" }
                  said: { type: number, description: The sum of their probabilities }
                  right: { $ref: "#/components/schemas/Count" }
