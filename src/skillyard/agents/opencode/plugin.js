// Written by `skillyard connect`; `skillyard disconnect` removes it.
// It passes prompts and tool calls to Skillyard's hook, and adds the answer for the model.
import { execFile } from "node:child_process"

const PROGRAM = "skillyard-hook"
const TIMEOUT_MS = 30_000

// Resolves to "" on any fault, so that the user's prompt always goes on.
const ask = (payload) =>
  new Promise((resolve) => {
    const hook = execFile(PROGRAM, ["--agent", "opencode"], { timeout: TIMEOUT_MS }, (_, output) => resolve(output))
    hook.stdin.on("error", () => {})
    hook.stdin.end(JSON.stringify(payload))
  })
    .then((output) => JSON.parse(output).text ?? "")
    .catch(() => "")

export const Skillyard = async ({ directory: cwd }) => ({
  "chat.message": async ({ sessionID }, { message, parts }) => {
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
    if (!typed.length) return
    const prompt = typed.map((part) => part.text).join("\n\n")
    const text = await ask({ cwd, session: sessionID, prompt })
    // Parts are ordered by id, so this one comes last.
    const id = `${parts.at(-1).id}skillyard`
    if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
  },
  "tool.execute.after": async ({ sessionID, tool, args }, result) => {
    if (typeof result?.output !== "string") return
    const text = await ask({ cwd, session: sessionID, tool, args })
    if (text) result.output += `\n\n<system-reminder>\n${text}\n</system-reminder>`
  },
  event: async ({ event }) => {
    if (event.type === "session.compacted") await ask({ cwd, session: event.properties.sessionID, compacted: true })
  },
})
