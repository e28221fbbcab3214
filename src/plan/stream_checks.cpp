#include "plan/stream_checks.h"

#include <algorithm>
#include <ranges>

#include "base/errors.h"

namespace weir::plan {
namespace {

void check_needs(const StreamGraph& graph, const StreamNode& node) {
  const Transformation& step = *node.transformation;
  const auto refuse = [&](const auto&... why) {
    detail::fail(node.name, " at ", detail::spell_site(step.site), why...);
  };
  for (const int index : node.in_edges) {
    const StreamEdge& edge = graph.edges[index];
    const StreamNode& input = graph.nodes.at(edge.source);
    if (step.needs.event_time && !input.late)
      refuse(" needs event time, but ", input.name, " has none; call with_event_time on its source");
    if (!input.bounded && step.needs.second_first && edge.input == 2)
      refuse(" would wait for ever, since its side input has no end; use with_broadcast");
    if (!input.bounded && step.needs.end) refuse(" needs a stream that ends");
  }

  const auto side_of = [&](int edge) { return graph.edges[edge].side_output; };
  auto sides = node.out_edges | std::views::transform(side_of) | std::views::filter(std::identity{});
  const auto is_read = [&](const std::optional<std::string>& tag) {
    return std::ranges::contains(sides, tag, &Transformation::tag);
  };
  if (step.needs.event_time && node.late == Late::side_output && !std::ranges::all_of(step.needs.late_tags, is_read)) {
    refuse(" is under Late::side_output, so it needs late_to and a reader for that side output");
  }
  for (const Transformation* side : sides) {
    const Transformation* first = *std::ranges::find(sides, side->tag, &Transformation::tag);
    if (first->tag_type != side->tag_type) refuse(" has its side output ", side->tag, " read as two types");
  }
}

}  // namespace

void check_needs(const StreamGraph& graph) {
  for (const StreamNode& node : std::views::values(graph.nodes)) check_needs(graph, node);
}

}  // namespace weir::plan
