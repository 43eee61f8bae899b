// Installed by threadline. Delete this line to keep your own changes through install and uninstall.
// OpenCode has no command hooks, so this runs threadline's. A hook that throws fails the prompt: nothing here may.
import { spawn } from "node:child_process"

const [HOOK, PYTHON] = __COMMAND__
const ALLOWED = __ALLOWED__
const PATIENCE = 5000
const EDITS = ["edit", "write", "multiedit", "apply_patch"]
const LIMIT = /limit|quota|too many requests/i

// Resolves to what the hook has for the model and for the person.
const runHook = (name, session, fields) =>
  new Promise((resolve) => {
    const env = { ...process.env, PWD: session.folder, THREADLINE_OPENCODE_SESSION: session.id, OPENCODE_PID: `${process.pid}` }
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

const asTyped = ({ text, metadata }) => {
  const command = metadata?.threadlineCommand
  return command ? `/${command.name} ${command.arguments}` : text
}

const harmless = (hooks) => {
  const guarded = (hook) => async (...given) => hook(...given).catch(() => {})
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, guarded(hook)]))
}

// OpenCode's rules are patterns in order, and the last one that matches wins.
const rulesIn = (given) => Object.entries(typeof given === "string" ? { "*": given } : (given ?? {}))

const matches = (pattern, text) => {
  const source = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".")
  return new RegExp(`^${source.replace(/ \.\*$/, "( .*)?")}$`, "s").test(text)
}

// True if only the person's general "ask" stands in the way of this call, and no rule that they aimed at it.
const isOnlyAskedInGeneral = (permission, tool, input) => {
  const rules = rulesIn(permission)
    .filter(([name]) => matches(name, tool))
    .flatMap(([name, given]) => rulesIn(given).map(([pattern, action]) => ({ name, pattern, action })))
    .filter(({ pattern }) => matches(pattern, input))
  const isGeneral = ({ name, pattern }) => ["*", "bash"].includes(name) && pattern === "*"
  return rules.at(-1)?.action === "ask" && rules.every((rule) => isGeneral(rule) || rule.action === "allow")
}

// Ours go straight after the person's "*", so that their narrower rules still win.
const withOurRules = (given, ours) => {
  const theirs = rulesIn(given)
  const added = ours.filter(([name]) => !theirs.some(([taken]) => taken === name))
  theirs.splice(theirs.findIndex(([name]) => name === "*") + 1, 0, ...added)
  return Object.fromEntries(theirs)
}

// Where the person has chosen to be asked, recording and reading need no prompt. Returns the verbs that this allowed.
const allowOurs = (config) => {
  const verbs = ALLOWED.verbs.filter((verb) => isOnlyAskedInGeneral(config.permission, "bash", `threadline ${verb}`))
  const tools = ALLOWED.tools.filter((tool) => isOnlyAskedInGeneral(config.permission, tool, "*"))
  const rules = tools.map((tool) => [tool, "allow"])
  if (verbs.length) rules.push(["bash", {}])
  // OpenCode's default is to allow every tool. This comes first, so that any rule of the person's overrides it.
  const permission = { threadline_share_thread: "ask", ...withOurRules(config.permission, rules) }
  const commands = verbs.map((verb) => [`threadline ${verb} *`, "allow"])
  if (verbs.length) permission.bash = withOurRules(permission.bash, commands)
  config.permission = permission
  return verbs
}

export const Threadline = async ({ client, directory }) => {
  // The hooks still run when it is off, to note that the session was.
  const isOff = !["", "0"].includes(process.env.THREADLINE_OFF ?? "")
  const loaded = Date.now()
  const sessions = new Map()
  let allowedVerbs = []

  // A subagent is a session of its own, and `top` is the one that the person began.
  const learn = async (id) => {
    const { data } = await client.session.get({ path: { id } })
    const session = { id, folder: data.directory ?? directory, isNew: data.time.created >= loaded, queue: null }
    session.top = data.parentID ? (await learn(data.parentID)).top : session
    return sessions.get(id) ?? sessions.set(id, session).get(id)
  }

  // A session's hooks run in order, since events are not awaited.
  const hook = (name, { top }, fields = {}) =>
    (top.queue = Promise.resolve(top.queue).then(() => runHook(name, top, fields)))

  const show = ({ message }) => {
    if (message) client.tui.showToast({ body: { title: "threadline", message, variant: "info" } }).catch(() => {})
  }

  const end = (session, reason) => {
    session.started = false
    return hook("end", session, { reason })
  }

  // Nothing tells of a start or an end. A session starts with a request, and ends when it is idle and another starts.
  const start = async (session) => {
    const idle = [...sessions.values()].filter((each) => each.started && !each.busy)
    await Promise.all(idle.map((each) => end(each, "clear")))
    const source = !session.isNew ? "resume" : idle.length ? "clear" : "startup"
    Object.assign(session, { started: true, isNew: false, brief: hook("start", session, { source }) })
    show(await session.brief)
  }

  return harmless({
    config: async (config) => {
      if (!isOff) allowedVerbs = allowOurs(config)
    },

    // A rule cannot tell `threadline board` from `(threadline board) > file`. With `true` first, OpenCode asks.
    "tool.execute.before": async ({ tool }, { args }) => {
      if (tool !== "bash" || !allowedVerbs.some((verb) => args.command.includes(`threadline ${verb}`))) return
      if (!new RegExp(`^${ALLOWED.onlyOurs}$`).test(args.command.trim())) args.command = `true; ${args.command}`
    },

    // OpenCode saves only what a command expands to.
    "command.execute.before": async (given, { parts }) => {
      const part = !isOff && parts.find((part) => part.type === "text")
      if (part) part.metadata = { ...part.metadata, threadlineCommand: { name: given.command, arguments: given.arguments } }
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = sessions.get(sessionID) ?? (await learn(sessionID))
      if (session.top !== session) return void (session.brief ??= hook("subagent", session, { agent_id: sessionID }))
      session.busy = true
      if (!session.started) await start(session)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (!typed.length) return
      const reply = await hook("prompt", session, { prompt: typed.map(asTyped).join("\n") })
      const part = { id: `${typed.at(-1).id}t`, sessionID, messageID: message.id, type: "text", synthetic: true }
      if (reply.context) parts.push({ ...part, text: reply.context })
      show(reply)
    },

    // Some models take only one system message.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const brief = (await sessions.get(sessionID)?.brief)?.context
      if (brief) system.push([system.pop(), brief].filter(Boolean).join("\n\n"))
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (!sessionID) return
      env.THREADLINE_OPENCODE_SESSION = sessions.get(sessionID)?.top.id ?? sessionID
      env.THREADLINE_OPENCODE_PID = `${process.pid}`
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const session = sessions.get(sessionID)
      if (!session?.top.started) return
      const files = result.metadata?.files?.map((file) => file.movePath ?? file.filePath) ?? [args?.filePath]
      const by = session.top === session ? {} : { agent_id: sessionID }
      const reply = await (EDITS.includes(tool) ? hook("edit", session, { files, ...by }) : hook("tool", session, by))
      if (reply.context && typeof result.output === "string") result.output += `\n\n<threadline>\n${reply.context}\n</threadline>`
    },

    event: async ({ event: { type, properties } }) => {
      const session = sessions.get(properties?.sessionID)
      if (!session?.started) return
      if (type === "session.idle") {
        session.busy = false
        hook("stop", session)
      } else if (type === "session.updated" && !session.busy && session.undone !== properties.info.revert?.messageID) {
        session.undone = properties.info.revert?.messageID
        hook("stop", session) // /undo or /redo
      } else if (type === "session.compacted") {
        hook("stop", session) // so that the new brief has all that went before
        session.brief = hook("start", session, { source: "compact" })
      } else if (type === "session.status" && properties.status.type === "retry" && LIMIT.test(properties.status.message)) {
        hook("stop", session, { limit: true }) // the client retries for ever, and saves nothing of it
      }
    },

    dispose: async () => {
      await Promise.all([...sessions.values()].filter((each) => each.started).map((each) => end(each, "exit")))
    },
  })
}
