// The chain workload on oneTBB's flow graph, with a node for each operator and a batch for each message.
// bench/README.md defines it and the command line.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/version.h>

namespace flow = oneapi::tbb::flow;

namespace {

constexpr uint64_t kRecords = 200'000'000;
constexpr uint64_t kBatchSize = 16'384;
constexpr uint64_t kGolden = 0x9E3779B97F4A7C15;
constexpr int kExitUsage = 2, kExitUnsupported = 3;

// Each node changes a batch in place, and the last hands it back to the first.
struct Batch {
  size_t size;
  uint64_t records[kBatchSize];
};

// Lightweight nodes measured no faster on one thread, and gained nothing from a second.
using Stage = flow::function_node<Batch*, Batch*>;

template <class F>
Stage Map(flow::graph& graph, F f) {
  return Stage(graph, flow::unlimited, [f](Batch* batch) noexcept {
    std::transform(batch->records, batch->records + batch->size, batch->records, f);
    return batch;
  });
}

template <class F>
Stage Filter(flow::graph& graph, F wanted) {
  return Stage(graph, flow::unlimited, [wanted](Batch* batch) noexcept {
    size_t kept = 0;
    for (size_t i = 0, size = batch->size; i < size; i++) {
      const uint64_t x = batch->records[i];
      batch->records[kept] = x;
      kept += wanted(x);
    }
    batch->size = kept;
    return batch;
  });
}

uint64_t Chain(size_t workers) {
  oneapi::tbb::global_control threads(oneapi::tbb::global_control::max_allowed_parallelism, workers);
  flow::graph graph;
  std::atomic<uint64_t> next = 0, sum = 0;

  using Source = flow::multifunction_node<Batch*, std::tuple<Batch*>>;
  Source source(graph, flow::unlimited, [&](Batch* batch, Source::output_ports_type& ports) {
    const uint64_t first = next.fetch_add(kBatchSize);
    if (first < kRecords) {
      batch->size = std::min(kBatchSize, kRecords - first);
      std::iota(batch->records, batch->records + batch->size, first);
      std::get<0>(ports).try_put(batch);
    }
  });
  Stage stages[] = {
      Map(graph, [](uint64_t x) { return x * 3 + 1; }),
      Filter(graph, [](uint64_t x) { return (x & 7) != 0; }),
      Map(graph, [](uint64_t x) { return x ^ x >> 7; }),
      Map(graph, [](uint64_t x) { return x * kGolden; }),
      Filter(graph, [](uint64_t x) { return (x & 15) != 0; }),
      Map(graph, [](uint64_t x) { return x + 12345; }),
      Map(graph, [](uint64_t x) { return x ^ x >> 11; }),
      Map(graph, [](uint64_t x) { return x >> 3; }),
      Stage(graph, flow::unlimited, [&](Batch* batch) noexcept {
        sum += std::accumulate(batch->records, batch->records + batch->size, uint64_t{0});
        return batch;
      }),
  };
  flow::sender<Batch*>* last = &flow::output_port<0>(source);
  for (Stage& stage : stages) {
    flow::make_edge(*last, stage);
    last = &stage;
  }
  flow::make_edge(*last, source);

  std::vector<Batch> batches(workers);
  for (Batch& batch : batches) source.try_put(&batch);
  graph.wait_for_all();
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv + 1, argv + argc);
  if (args == std::vector<std::string>{"--version"}) {
    std::printf("oneTBB %s, g++ %s\n", TBB_runtime_version(), __VERSION__);
    return 0;
  }
  const int workers = args.size() < 3 ? 0 : std::atoi(args[2].c_str());
  if (workers < 1) {
    std::fputs("usage: tbb-peer WORKLOAD VARIANT WORKERS\n", stderr);
    return kExitUsage;
  }
  if (args[0] != "chain") return kExitUnsupported;

  const auto start = std::chrono::steady_clock::now();
  const uint64_t checksum = Chain(workers);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("{\"checksum\": %" PRIu64 ", \"seconds\": %g}\n", checksum, elapsed.count());
}
