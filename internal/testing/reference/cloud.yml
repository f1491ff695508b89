# What E2B's cloud has added to the document of August 2026, and taken from it,
# as a JSON merge patch (RFC 7386). Routes that the provider has no use for are
# left out, and so are error replies, which all share one schema.
paths:
  /access-tokens: null
  /access-tokens/{accessTokenID}: null
  /templates: { post: null }
  /templates/{templateID}: { post: null }
  /templates/{templateID}/builds/{buildID}: null
  /v2/templates: { post: null }

  /templates/{templateID}/files/{hash}:
    get:
      parameters:
        - $ref: "#/components/parameters/templateID"
        - { name: hash, in: path, required: true, schema: &hash { type: string, pattern: "^[0-9a-f]{64}$" } }

  /v2/sandboxes:
    post:
      parameters:
        - { name: Idempotency-Key, in: header, schema: { type: string, maxLength: 255, pattern: "^[a-z0-9-]+$" } }
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewSandboxV2" } } }
      responses:
        "201": &sandbox
          description: The sandbox
          content: { application/json: { schema: { $ref: "#/components/schemas/Sandbox" } } }
  /v2/sandboxes/{sandboxID}/connect:
    post:
      parameters: [{ $ref: "#/components/parameters/sandboxID" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                timeout: &timeout { type: integer, format: int32, minimum: 1 }
                memory: { type: boolean }
      responses: { "200": *sandbox, "201": *sandbox }

  /unstable/teams/{teamID}/limits:
    get:
      parameters: [{ $ref: "#/components/parameters/teamID" }]
      responses:
        "200":
          description: The team's limits
          content:
            application/json:
              schema:
                type: object
                required: [limits]
                properties: { limits: { $ref: "#/components/schemas/TeamLimits" } }
  /unstable/teams/{teamID}/status:
    get:
      parameters: [{ $ref: "#/components/parameters/teamID" }]
      responses:
        "200":
          description: The team's standing
          content:
            application/json:
              schema:
                type: object
                required: [isBanned, isBlocked, blockedReason]
                properties:
                  isBanned: { type: boolean }
                  isBlocked: { type: boolean }
                  blockedReason: { type: string, nullable: true }

  /events/webhooks:
    get:
      responses:
        "200":
          description: The webhooks
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/WebhookDetail" } } } }
    post:
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, url, events, signatureSecret]
              properties: &webhookSettings
                name: { type: string }
                url: { type: string, format: uri }
                events: &strings { type: array, items: { type: string } }
                signatureSecret: { type: string }
                enabled: { type: boolean }
      responses:
        "201": &webhook
          description: The webhook
          content: { application/json: { schema: { $ref: "#/components/schemas/WebhookDetail" } } }
  /events/webhooks/{webhookID}:
    parameters: [{ name: webhookID, in: path, required: true, schema: &uuid { type: string, format: uuid } }]
    get:
      responses: { "200": *webhook }
    patch:
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, properties: *webhookSettings } } }
      responses: { "200": *webhook }
    delete:
      responses: { "200": { description: Deleted } }
  /events/sandboxes:
    get: &events
      parameters:
        - { name: offset, in: query, schema: { type: integer, format: int32, minimum: 0 } }
        - { name: limit, in: query, schema: { type: integer, format: int32, minimum: 1, maximum: 100 } }
        - { name: orderAsc, in: query, schema: { type: boolean } }
        - { name: types, in: query, style: form, explode: true, schema: *strings }
      responses:
        "200":
          description: The events
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/SandboxEvent" } } } }
  /events/sandboxes/{sandboxID}:
    parameters: [{ $ref: "#/components/parameters/sandboxID" }]
    get: *events

components:
  schemas:
    NewSandboxV2:
      type: object
      required: [templateID]
      properties:
        templateID: { type: string }
        timeout: *timeout
        autoPause: { type: boolean }
        autoPauseMemory: { type: boolean }
        autoResume: { $ref: "#/components/schemas/SandboxAutoResumeConfig" }
        allow_internet_access: { type: boolean }
        network: { $ref: "#/components/schemas/SandboxNetworkConfig" }
        metadata: { $ref: "#/components/schemas/SandboxMetadata" }
        envVars: { $ref: "#/components/schemas/EnvVars" }
        mcp: { $ref: "#/components/schemas/Mcp" }
        iam: { $ref: "#/components/schemas/SandboxIam" }
        volumeMounts: { type: array, items: { $ref: "#/components/schemas/SandboxVolumeMount" } }
    SandboxDetail:
      properties:
        pauseMode: { type: string, enum: [full, filesystem] }
    SandboxNetworkConfig:
      properties:
        allowPublicTraffic: { nullable: true, default: null }
        dnsServers: &dnsServers { type: array, maxItems: 10, items: { type: string } }
        httpsPorts: { type: array, maxItems: 128, uniqueItems: true, items: { type: integer, minimum: 1, maximum: 65535 } }
    SandboxNetworkUpdateConfig:
      properties:
        dnsServers: *dnsServers
    SandboxEgressProxyConfig:
      properties:
        tls:
          type: object
          nullable: true
          required: [enabled]
          properties:
            enabled: { type: boolean }
            serverName: { type: string, maxLength: 253 }
            caCert: { type: string, maxLength: 8192 }
    SandboxSnapshotRequest:
      properties:
        memory: { type: boolean }

    Template:
      properties:
        isDefault: { type: boolean }
        description: { type: string }
    TemplateWithBuilds:
      required:
        [templateID, public, aliases, names, createdAt, updatedAt, lastSpawnedAt, spawnCount, builds,
         buildID, buildStatus, buildCount, cpuCount, memoryMB, diskSizeMB, envdVersion, createdBy]
      properties:
        buildID: { type: string }
        buildStatus: { $ref: "#/components/schemas/TemplateBuildStatus" }
        buildCount: &count { type: integer, minimum: 0 }
        cpuCount: *count
        memoryMB: *count
        diskSizeMB: *count
        envdVersion: { type: string }
        createdBy: { allOf: [{ $ref: "#/components/schemas/TeamUser" }], nullable: true }
        isDefault: { type: boolean }
        description: { type: string }
    TemplateBuildFileUpload:
      properties:
        headers: { type: object, additionalProperties: { type: string } }
    TemplateBuildRequestV3:
      properties:
        minFreeDiskMb: { type: integer, format: int32, minimum: 0 }
    TemplateBuildStartV2:
      oneOf: [{ required: [fromImage] }, { required: [fromTemplate] }]
      properties:
        fromImage: { minLength: 1 }
        fromTemplate: { minLength: 1 }
    TemplateStep:
      properties:
        filesHash: *hash
    TemplateBuildInfo:
      properties:
        logs: { maxItems: 0 }

    TeamLimits:
      type: object
      required:
        [maxLengthHours, concurrentSandboxes, concurrentTemplateBuilds, maxVcpu, maxRamMb, diskMb, eventsTtlDays,
         defaultFreeDiskSizeMb, maxFreeDiskSizeMb, apiTeamRpsList, apiTeamRpsDelete]
      properties:
        maxLengthHours: *count
        concurrentSandboxes: *count
        concurrentTemplateBuilds: *count
        maxVcpu: *count
        maxRamMb: *count
        diskMb: *count
        eventsTtlDays: *count
        defaultFreeDiskSizeMb: *count
        maxFreeDiskSizeMb: *count
        apiTeamRpsList: *count
        apiTeamRpsDelete: *count
        maxSecrets: *count
    WebhookDetail:
      type: object
      required: [id, teamId, name, url, enabled, events, createdAt]
      properties:
        id: { type: string }
        teamId: { type: string }
        name: { type: string }
        url: { type: string, format: uri }
        enabled: { type: boolean }
        events: *strings
        createdAt: { type: string, format: date-time }
    SandboxEvent:
      type: object
      required: [id, version, type, timestamp, sandboxId, sandboxExecutionId, sandboxTemplateId, sandboxBuildId, sandboxTeamId]
      properties:
        id: *uuid
        version: { type: string }
        type: { type: string }
        timestamp: { type: string, format: date-time }
        sandboxId: { type: string }
        sandboxExecutionId: { type: string }
        sandboxTemplateId: { type: string }
        sandboxBuildId: { type: string }
        sandboxTeamId: *uuid
        eventData: { type: object, nullable: true }
        eventCategory: { type: string }
        eventLabel: { type: string }
