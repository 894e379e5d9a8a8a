<?xml version="1.0" encoding="UTF-8"?>
{%- set failures = cases | selectattr("verdict", "eq", "failed") | list | length %}
{%- set errors = cases | selectattr("verdict", "eq", "error") | list | length %}
<testsuites>
  <testsuite name="fizgig" tests="{{ cases | length }}" failures="{{ failures }}" errors="{{ errors }}">
    {%- for case in cases %}
    <testcase classname="fizgig" name="{{ case.name }}" time="{{ case.seconds | round(3) }}">
      {%- if case.verdict == "failed" %}
      <failure message="{{ case.message }}">{{ case.message }}</failure>
      {%- elif case.verdict == "error" %}
      <error message="{{ case.message | lines | first }}">{{ case.message }}</error>
      {%- endif %}
    </testcase>
    {%- endfor %}
  </testsuite>
</testsuites>
