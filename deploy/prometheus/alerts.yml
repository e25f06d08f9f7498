# For `accelup serve`. Add this file to rule_files.
groups:
  - name: accelup
    rules:
      - alert: AccelupError
        expr: accelup_finding{severity="error"} > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has the fault {{ $labels.id }}"
          description: "Run accelup there for the evidence and the fix, or see accelup explain {{ $labels.id }}."

      - alert: AccelupWarning
        expr: accelup_finding{severity="warning"} > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has the warning {{ $labels.id }}"
          description: "Run accelup there for the evidence and the fix, or see accelup explain {{ $labels.id }}."

      - alert: AccelupDriverDown
        expr: accelup_driver_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "The {{ $labels.vendor }} driver of {{ $labels.instance }} does not answer"
          description: "It refused to start, crashed or hung. Run accelup there."

      - alert: AccelupDeviceDown
        expr: accelup_device_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.vendor }} device {{ $labels.device }} of {{ $labels.instance }} does not answer"
          description: "It may have fallen off the bus. See the kernel's log."

      - alert: AccelupDeviceLost
        expr: >-
          (accelup_devices < max_over_time(accelup_devices[6h]))
          or (
          (max_over_time(accelup_devices[6h]) unless accelup_devices)
          and on (job, instance) accelup_doctor_up == 1)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has fewer {{ $labels.vendor }} devices than before"
          description: "Compare it with its neighbours: accelup fleet doctor."

      - alert: AccelupMemoryErrors
        expr: increase(accelup_device_uncorrected_errors_total[1h]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.vendor }} device {{ $labels.device }} of {{ $labels.instance }} has uncorrected memory errors"
          description: "Its results cannot be trusted. Drain the node."

      - alert: AccelupDeviceAlarm
        expr: accelup_device_alarm_level >= 2
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "The driver raises an alarm for {{ $labels.vendor }} device {{ $labels.device }} of {{ $labels.instance }}"
          description: "Run accelup devices there."

      - alert: AccelupThrottled
        expr: accelup_device_throttled{reason!="power_cap"} == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.vendor }} device {{ $labels.device }} of {{ $labels.instance }} is slowed by {{ $labels.reason }}"
          description: "Check its cooling and its power supply."

      - alert: AccelupNarrowLink
        expr: >-
          accelup_device_pcie_lanes < accelup_device_pcie_lanes_max
          and accelup_device_utilization_ratio > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.vendor }} device {{ $labels.device }} of {{ $labels.instance }} works over only {{ $value }} PCIe lanes"
          description: "Reseat it, unless its slot has no more."

      - alert: AccelupStale
        expr: accelup_doctor_up == 0 or time() - accelup_readings_timestamp_seconds > 300
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "What accelup reports of {{ $labels.instance }} is out of date"
          description: "The doctor or the readings do not finish, as when a mount hangs."

      - alert: AccelupDown
        expr: up == 0 and on (job, instance) max_over_time(accelup_build_info[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "accelup serve on {{ $labels.instance }} cannot be scraped"
          description: "It answered within the last day. The node or the server is down."
