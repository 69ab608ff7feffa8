// What k6 runs. k6.c puts two constants before it: `load`, with the phase's settings, and `script`, which is the user's
// module or null. Only what the one scenario does is counted, which leaves out the user's setup() and teardown().
import execution from "k6/execution";
import http from "k6/http";
import { Counter, Gauge } from "k6/metrics";

const own = script || {};
if (script && typeof script.default !== "function")
    throw new Error("the script has no default function; export one, which perfexp calls for each iteration");
if (own.options && (own.options.scenarios || own.options.stages))
    throw new Error("the script has scenarios or stages; remove them, and set load.connections, duration and rate");
if (!script)
    http.setResponseCallback(http.expectedStatuses({ min: 200, max: 299 }));

const elapsed = new Gauge("perfexp_elapsed"), exceptions = new Counter("perfexp_exceptions");
const FAILED = "http_req_failed{scenario:perfexp}", CHECKS = "checks{scenario:perfexp}";
const TIMES = "http_req_duration{scenario:perfexp,expected_response:true}";
const LATENCIES = {
    mean_us: "avg", min_us: "min", p50_us: "p(50)", p75_us: "p(75)", p90_us: "p(90)", p99_us: "p(99)",
    p999_us: "p(99.9)", p9999_us: "p(99.99)", max_us: "max",
};

function scenario() {
    const duration = `${load.duration_ms}ms`, vus = load.connections;
    if (load.requests)
        return { executor: "shared-iterations", vus, iterations: load.requests, maxDuration: "168h" };
    if (load.rate)
        return { executor: "constant-arrival-rate", preAllocatedVUs: vus, rate: load.rate, duration };
    return { executor: "constant-vus", vus, duration };
}

export const options = Object.assign({}, own.options, {
    scenarios: { perfexp: scenario() },
    thresholds: { [FAILED]: [], [CHECKS]: [], [TIMES]: [] }, // naming a part of a metric makes k6 keep it
    summaryTrendStats: Object.values(LATENCIES),
});
for (const key of ["vus", "duration", "iterations"])
    delete options[key];

const parameters = { headers: load.headers, redirects: 0, responseType: "none" };
for (const [name, variable] of Object.entries(load.secret_headers))
    parameters.headers[name] = __ENV[variable];
if (load.timeout_ms)
    parameters.timeout = load.timeout_ms;
const body = load.body_file ? open(load.body_file, "b") : null;

export const setup = () => own.setup && own.setup();
export const teardown = data => own.teardown && own.teardown(data);

export default async function (data) {
    try {
        if (script)
            await script.default(data);
        else
            http.request(load.method, load.url, body, parameters);
    } catch (error) {
        exceptions.add(1); // k6 itself only logs it
        throw error;
    } finally {
        elapsed.add(Date.now() - execution.scenario.startTime);
    }
}

export function handleSummary(data) {
    const value = (metric, name) => (data.metrics[metric] && data.metrics[metric].values[name]) || 0;
    const lines = {
        answered: value(FAILED, "fails"), // of a rate of failures, so these did not fail
        failed: value(FAILED, "passes"),
        failed_checks: value(CHECKS, "fails"),
        exceptions: value("perfexp_exceptions", "count"),
        dropped: value("dropped_iterations", "count"),
        elapsed_ms: Math.max(value("perfexp_elapsed", "max"), load.requests ? 1 : load.duration_ms),
    };
    for (const [name, statistic] of Object.entries(LATENCIES))
        lines[name] = Math.round(value(TIMES, statistic) * 1e6) / 1e3;
    return { stdout: Object.entries(lines).map(([name, number]) => `perfexp-k6 ${name}: ${number}\n`).join("") };
}
