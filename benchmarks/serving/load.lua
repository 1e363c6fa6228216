-- Sends the cases in a file in turn. Each line has a body, its status, and pairs of a model and its response, between tabs.
-- With the argument `check`, every response is compared with its case. That needs a thread for each connection.
local threads = {}

function setup(thread)
  thread:set("number", #threads)
  table.insert(threads, thread)
end

local cases, at = {}, 0
wrong = 0

local function check(status, headers, body)
  local case = cases[at]
  if status ~= case.status or (status == 200 and body ~= case[headers["lexchain-model"]]) then
    wrong = wrong + 1
    if wrong == 1 then io.stderr:write("wrong: ", status, " ", body, "\n") end
  end
end

function init(args)
  for line in io.lines(args[1]) do
    local field = line:gmatch("[^\t]+")
    local case = { request = wrk.format("POST", "/predict", { ["Content-Type"] = "application/json" }, field()) }
    case.status = tonumber(field())
    for model in field do case[model] = field() end
    table.insert(cases, case)
  end
  at = number * 47
  if args[2] == "check" then response = check end
end

function request()
  at = at % #cases + 1
  return cases[at].request
end

function done(summary, latency)
  local wrong, errors = 0, summary.errors
  for _, thread in ipairs(threads) do wrong = wrong + thread:get("wrong") end
  print(string.format(
    '{"requests": %d, "seconds": %f, "median": %f, "p99": %f, "lost": %d, "refused": %d, "wrong": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.timeout, errors.status, wrong))
end
