#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "metrics/exporter.hpp"
#include "report/page.hpp"

namespace accelup::cli {

Result<Answer> run_serve(const Options& options, text::Style /*style*/) {
  if (auto error = check_selection(options.selection)) return *error;
  const auto address =
      options.address ? metrics::parse_address(*options.address) : metrics::Address();
  if (!address) return address.error();
  const auto host = open_host(options.root);
  if (!host) return host.error();
  metrics::Settings settings{
      .address = *address,
      .reading_interval = in_milliseconds(options.interval_seconds.value_or(5)),
      .doctor_interval = in_milliseconds(options.doctor_seconds.value_or(60)),
      .snapshot_flags = focus_flags(options),
      .selection = options.selection,
      .tell = [](const Message& news) {
        write_to(Stream::error, Page(false).add(news).end_line().text());
      }};
  return metrics::run_exporter(*host, settings);
}

}  // namespace accelup::cli
