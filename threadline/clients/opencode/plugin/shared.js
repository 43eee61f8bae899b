// Installed by threadline. Delete this line to keep your own changes through install and uninstall.
// OpenCode has no command hooks, so this runs threadline's. A hook that throws fails the prompt: nothing here may.
import { spawn } from "node:child_process"

const [HOOK, PYTHON] = __COMMAND__
const ALLOWED = __ALLOWED__
const PATIENCE = 5000
const EDITS = ["edit", "write", "multiedit", "apply_patch", "patch"]
const ONLY_OURS = new RegExp(`^${ALLOWED.onlyOurs}$`)
const LIMIT = /limit|quota|too many requests/i

// Resolves to what the hook has for the model and for the person.
const runHook = (name, session, fields) =>
  new Promise((resolve) => {
    const env = { ...session.env, PWD: session.folder, THREADLINE_OPENCODE_SESSION: session.id, OPENCODE_PID: `${process.pid}` }
    const options = { cwd: session.folder, env, stdio: ["pipe", "pipe", "ignore"] }
    const child = spawn("/bin/sh", [HOOK, name, PYTHON, "opencode"], options)
    const chunks = []
    const finish = () => {
      clearTimeout(timer)
      resolve(Buffer.concat(chunks).toString())
    }
    const timer = setTimeout(() => (child.kill("SIGKILL"), finish()), PATIENCE)
    child.on("error", finish).on("close", finish)
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {}).end(JSON.stringify({ session_id: session.id, cwd: session.folder, ...fields }))
  })
    .then((output) => JSON.parse(output))
    .then((reply) => ({ context: reply.hookSpecificOutput?.additionalContext, message: reply.systemMessage }))
    .catch(() => ({}))

const harmless = (hook) => async (...given) => hook(...given).catch(() => {})

// The hooks still run when it is off, to note that the session was.
const isOff = (env) => !["", "0"].includes(env.THREADLINE_OFF ?? "")

const framed = (context) => `<threadline>\n${context}\n</threadline>`

const matches = (pattern, text) => {
  const source = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".")
  return new RegExp(`^${source.replace(/ \.\*$/, "( .*)?")}$`, "s").test(text)
}

// OpenCode's rules are patterns in order, and the last one that matches wins.
// True if only the person's general "ask" stands in the way of this call, and no rule that they aimed at it.
const isOnlyAskedInGeneral = (rules, tool, input) => {
  const matching = rules.filter(({ action, resource }) => matches(action, tool) && matches(resource, input))
  const isGeneral = ({ action, resource }) => ["*", "bash", "shell"].includes(action) && resource === "*"
  return matching.at(-1)?.effect === "ask" && matching.every((rule) => isGeneral(rule) || rule.effect === "allow")
}

// The sessions that this plugin has seen. A subagent is a session of its own, and `top` is the one that the person began.
class Sessions extends Map {
  // `describe` gives a session's `folder`, `parentID`, `isNew`, `forkedFrom`, and the `env` for its hooks.
  // With `oneTerminal`, a new session that follows an idle one is what other clients call /clear.
  constructor({ describe, oneTerminal, show = () => {} }) {
    super()
    Object.assign(this, { describe, oneTerminal, show })
  }

  async learn(id) {
    if (this.has(id)) return this.get(id)
    const session = { id, ...(await this.describe(id)) }
    session.top = session.parentID ? (await this.learn(session.parentID)).top : session
    return this.get(id) ?? this.set(id, session).get(id)
  }

  // A session's hooks run in order, since events are not awaited.
  hook(name, { top }, fields = {}) {
    return (top.queue = Promise.resolve(top.queue).then(() => runHook(name, top, fields)))
  }

  // Nothing tells of a start or an end. A session starts with a request, and ends when it is idle and another starts.
  async wake(session) {
    if (session.top !== session) return void (session.brief ??= this.hook("subagent", session, { agent_id: session.id }))
    session.busy = true
    if (session.started) return
    const idle = [...this.values()].filter((other) => other.started && !other.busy)
    const isClear = this.oneTerminal && idle.length > 0
    const source = !session.isNew ? "resume" : session.forkedFrom ? "fork" : isClear ? "clear" : "startup"
    const ended = Promise.all(idle.map((other) => this.end(other, isClear ? "clear" : "other")))
    const brief = ended.then(() => this.hook("start", session, { source, forked_from: session.forkedFrom }))
    Object.assign(session, { started: true, isNew: false, brief })
    this.show(await brief)
  }

  async briefOf(id) {
    return (await this.get(id)?.brief)?.context
  }

  // Resolves to what the model is to be told with the tool's result.
  async afterTool(id, tool, files) {
    const session = this.get(id)
    if (!session?.top.started) return
    const by = session.top === session ? {} : { agent_id: id }
    const reply = await (EDITS.includes(tool) ? this.hook("edit", session, { files, ...by }) : this.hook("tool", session, by))
    return reply.context
  }

  rest(session) {
    session.busy = false
    this.hook("stop", session)
  }

  compacted(session) {
    this.hook("stop", session) // so that the new brief has all that went before
    session.brief = this.hook("start", session, { source: "compact" })
  }

  // The client goes on retrying at a limit, and the turn does not end.
  retrying(session, message) {
    if (LIMIT.test(message)) this.hook("stop", session, { limit: true })
  }

  end(session, reason) {
    session.started = false
    return this.hook("end", session, { reason })
  }

  async endAll() {
    await Promise.all([...this.values()].filter((session) => session.started).map((session) => this.end(session, "exit")))
  }
}
