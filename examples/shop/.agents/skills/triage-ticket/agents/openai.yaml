interface:
  display_name: Triage a ticket
dependencies:
  tools:
    - type: mcp
      value: helpdesk
