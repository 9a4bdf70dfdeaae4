# conda env create -f environment.yml, then conda activate labcore and labcore start
name: labcore
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.15
  - pandoc>=3.10 # for reports in PDF and DOCX
  - pip
  - pip: # every library comes from PyPI, so that it has the version in constraints.txt
      - -c constraints.txt
      - -e .[test]
