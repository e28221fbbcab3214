#include <map>

#include "flink.h"

namespace conformance::flink {
namespace {

using weir::from_millis;
using weir::to_millis;
using KeyedOut = weir::KeyedEmitter<long, Record>;

struct State {
  long number = 0;
  weir::ValueState<long> deadline;
  weir::ListState<long> list;
  weir::MapState<long, long> map;
};

/// One call of a function, for a record or a timer.
struct Call {
  State& state;
  KeyedOut& out;
  long value;
  long time;
  long delay;

  void emit(long emitted) const { out({out.key(), emitted}); }
  void emit_and_reset() const { emit(std::exchange(state.number, 0)); }
  long due() const { return time + delay; }
  void set_timer() const { out.set_timer(from_millis(due())); }
};

struct Behaviour {
  void (*on_record)(const Call&);
  void (*on_timer)(const Call&);
};

constexpr Behaviour alarm{[](const Call& call) {
                            call.state.number = plus(call.state.number, call.value);
                            const weir::Timestamp at =
                                from_millis(divide(call.time, call.delay) * call.delay + call.delay);
                            modulo(call.value, 4) == 0 ? call.out.delete_timer(at) : call.out.set_timer(at);
                          },
                          [](const Call& call) { call.emit_and_reset(); }};

constexpr Behaviour timeout{[](const Call& call) {
                              if (call.state.deadline) call.out.delete_timer(from_millis(*call.state.deadline));
                              call.state.deadline.set(call.due());
                              call.set_timer();
                              ++call.state.number;
                            },
                            [](const Call& call) {
                              call.emit_and_reset();
                              call.state.deadline.clear();
                            }};

constexpr Behaviour buffer{[](const Call& call) {
                             if (call.state.list.empty()) call.set_timer();
                             call.state.list.add(call.value);
                           },
                           [](const Call& call) {
                             for (const long value : call.state.list) call.emit(value);
                             call.state.list.clear();
                           }};

constexpr Behaviour reorder{[](const Call& call) {
                              if (call.time <= to_millis(call.out.watermark()))
                                return call.out(late(), {call.out.key(), call.value});
                              call.state.map.set(call.due(),
                                                 plus(times(31, call.state.map.value_or(call.due(), 0)), call.value));
                              call.set_timer();
                            },
                            [](const Call& call) {
                              call.emit(call.state.map.value_or(call.time, 0));
                              call.state.map.erase(call.time);
                            }};

constexpr Behaviour distinct{[](const Call& call) {
                               if (call.state.map.contains(modulo(call.value, 5))) return;
                               call.state.map.set(modulo(call.value, 5), call.due());
                               call.set_timer();
                               call.emit(call.value);
                             },
                             [](const Call& call) {
                               call.state.map.erase_if([&](long, long due) { return due == call.time; });
                               call.emit(static_cast<long>(call.state.map.size()));
                             }};

constexpr Behaviour countdown{[](const Call& call) {
                                call.state.number = modulo(call.value, 4);
                                call.set_timer();
                              },
                              [](const Call& call) {
                                call.emit(call.state.number);
                                if (call.state.number == 0) return;
                                --call.state.number;
                                call.set_timer();
                              }};

constexpr Behaviour clock{[](const Call& call) {
                            call.emit(to_millis(call.out.watermark()));
                            call.set_timer();
                          },
                          [](const Call& call) { call.emit(to_millis(call.out.watermark())); }};

}  // namespace

Records keyed_process(const Step& step) {
  static const std::map<std::string, Behaviour> behaviours{
      {"alarm", alarm},       {"timeout", timeout},     {"buffer", buffer}, {"reorder", reorder},
      {"distinct", distinct}, {"countdown", countdown}, {"clock", clock}};
  const Behaviour behaviour = behaviours.at(step.json.value("fn", "clock"));
  const long delay = step.json.value("arg", 0L);
  return step.keyed().process<Record, State>(
      [=](Record record, State& state, KeyedOut& out) {
        behaviour.on_record({state, out, record.value, to_millis(out.timestamp()), delay});
      },
      [=](weir::Timer timer, State& state, KeyedOut& out) {
        behaviour.on_timer({state, out, 0, to_millis(timer.time), delay});
      });
}

}  // namespace conformance::flink
