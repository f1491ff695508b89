# Where E2B's real server departs from its own OpenAPI document, as a JSON merge
# patch (RFC 7386). The recordings show each of these.
paths:
  /health:
    get:
      responses:
        "200": { description: The document says 204 }
  /api-keys/{apiKeyID}:
    patch:
      responses:
        "202": { description: The document says 200 }
components:
  schemas:
    Template:
      properties:
        # Zero until the template has a ready default build.
        cpuCount: { $ref: null, type: integer, minimum: 0 }
        memoryMB: { $ref: null, type: integer, minimum: 0 }
    BuildStatusReason:
      properties:
        logEntries: { nullable: true }
